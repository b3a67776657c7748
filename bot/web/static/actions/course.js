// The handlers of the list of lessons.

import { onButton } from "../dom.js";
import { open } from "./session.js";

onButton("lessons", (target) => open(target));
