import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/"] },
  js.configs.recommended,
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
  { files: ["**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { files: ["crates/browser/page/world/*.js", "xtask/widgets/libraries/**/*.js"], languageOptions: { sourceType: "module" } },
  { files: ["**/*.jsx"], languageOptions: { globals: globals.browser, parserOptions: { ecmaFeatures: { jsx: true } } } },
];
