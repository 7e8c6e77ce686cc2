// Run from the project's root, so that it covers the sample too.

import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error", "max-len": ["error", 120] },
  },
  {
    files: ["bindings/js/test/**"],
    languageOptions: { globals: { ...globals.node, texelnet: "readonly", kit: "readonly", ort: "readonly" } },
  },
];
