import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/"] },
  js.configs.recommended,
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
  { files: ["**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  // The in-page scripts of one folder share a scope. TypeScript, which sees them together, checks their names.
  { files: ["crates/*/page/**/*.js"], rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] } },
];
