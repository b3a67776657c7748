// The handlers of a table's screen, which open its other pages and its group's other tables.

import { onButton } from "../dom.js";
import { state } from "../state.js";
import { open } from "./session.js";

for (const id of ["tabs", "table-pages"]) {
  onButton(id, (target) => target && open(target, state.backTarget));
}
