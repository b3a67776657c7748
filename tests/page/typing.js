// Mistakes that `tsc` must catch. It fails if it accepts any of them. Nothing runs this file.

import { ask } from "../../bot/web/static/actions/session.js";

// @ts-expect-error There is no such request.
ask("hnit", {});
// @ts-expect-error The request has no such field.
ask("hint", { is_shure: true });
// @ts-expect-error The request needs a target.
ask("open", {});
// @ts-expect-error There is no such verb.
ask("do", { verb: "practice" });

const reply = await ask("review", {});
// @ts-expect-error The reply may be a refusal.
reply?.review;
// @ts-expect-error The field belongs to the reply to another request.
if (reply && !("refusal" in reply)) reply.tile;
