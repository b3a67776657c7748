import js from "@eslint/js";
import globals from "globals";

const NO_MODULE_VARIABLES = {
  selector: ":matches(Program, ExportNamedDeclaration) > VariableDeclaration:not([kind='const'])",
  message: "Keep whatever changes in state.js.",
};
const NO_CHANGE_OF_STATE = {
  selector:
    ":matches(AssignmentExpression > .left, UpdateExpression) Identifier.object[name='state']",
  message: "Drawing may not change the state. Do that in an action.",
};

export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
  {
    files: ["bot/web/static/**"],
    rules: { "no-restricted-syntax": ["error", NO_MODULE_VARIABLES] },
  },
  // The code that draws may not send a request, set a timer or change the state.
  {
    files: ["bot/web/static/screens/**", "bot/web/static/{board,dom}.js"],
    rules: {
      "no-restricted-syntax": ["error", NO_MODULE_VARIABLES, NO_CHANGE_OF_STATE],
      "no-restricted-globals": ["error", "fetch", "setInterval", "setTimeout"],
      "no-restricted-imports": [
        "error",
        { patterns: ["**/actions/*", "**/router.js", "**/socket.js", "**/telegram.js"] },
      ],
    },
  },
];
