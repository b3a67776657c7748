// The dialog that sends chosen files, as they are or as photos.

import { element, find, showToast } from "./dom.js";

const MOST_FILES = 10;
const MOST_MEGABYTES = 32;
const PHOTO_SIDE = 1280;

const dialog = find(".attachment");
const caption = find(".attachment-caption");
const previews = find(".previews");

find(".cancel", dialog).onclick = () => dialog.close();
dialog.onclose = () => previews.replaceChildren();

export async function chooseHowToSend(files, text, send) {
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  if (files.length > MOST_FILES || bytes > MOST_MEGABYTES * 2 ** 20) {
    return showToast(`Send at most ${MOST_FILES} files and ${MOST_MEGABYTES} MB at once.`);
  }
  const photos = await Promise.all(files.map(asPhoto));
  const asFile = find(".as-file");
  asFile.checked = asFile.disabled = !photos.some(Boolean);
  previews.replaceChildren(...files.map((file, i) => photos[i] ?? element("p", "", `📄 ${file.name}`)));
  caption.value = text;
  find("form", dialog).onsubmit = async () => {
    const encoded = files.map((file, i) => encode(file, asFile.checked ? null : photos[i]));
    send({ text: caption.value, files: await Promise.all(encoded) });
  };
  dialog.showModal();
}

/** As in Telegram's apps, a photo is scaled down and loses its transparency. */
async function asPhoto(file) {
  const bitmap = await createImageBitmap(file).catch(() => null);
  if (!bitmap) return null;
  const scale = Math.min(1, PHOTO_SIDE / Math.max(bitmap.width, bitmap.height));
  const canvas = element("canvas");
  canvas.width = Math.max(1, Math.round(bitmap.width * scale));
  canvas.height = Math.max(1, Math.round(bitmap.height * scale));
  const context = canvas.getContext("2d");
  context.fillStyle = "white";
  context.imageSmoothingQuality = "high";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();
  return canvas;
}

async function encode(file, photo) {
  const url = photo ? photo.toDataURL("image/jpeg", 0.87) : await dataUrl(file);
  return { name: file.name, is_photo: Boolean(photo), data: url.split(";base64,")[1] ?? "" };
}

function dataUrl(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
