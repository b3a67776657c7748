// The page's entry point. It connects to the server while the code that draws is still loading.

import { startSession } from "./actions/session.js";
import * as telegram from "./telegram.js";

telegram.connect();
startSession();
import("./router.js").then(({ startRouter }) => startRouter());
