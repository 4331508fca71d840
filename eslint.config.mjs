import js from "@eslint/js";
import globals from "globals";

const browser = ["**/plugin/client*.js"];

export default [
  { ignores: [".venv/", "dist/"] },
  js.configs.recommended,
  { ignores: browser, languageOptions: { globals: globals.nodeBuiltin } },
  { files: browser, languageOptions: { globals: globals.browser } },
];
