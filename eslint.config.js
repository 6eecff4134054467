import js from "@eslint/js";
import globals from "globals";

const BROWSER = ["web/page/**", "web/static/**"];
const WORKERS = ["web/static/*-worker.js"];

export default [
  { ignores: ["**/target/", ".venv/", "dist/"] },
  js.configs.recommended,
  {
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error", "no-eval": "error", "no-new-func": "error" },
  },
  { ignores: BROWSER, languageOptions: { globals: globals.node } },
  { files: WORKERS, languageOptions: { globals: globals.worker } },
  // Tests and the benchmark also have functions that run in the page.
  { files: ["web/**/*.js"], ignores: WORKERS, languageOptions: { globals: globals.browser } },
  {
    files: BROWSER.map((folder) => `${folder}/*.js`),
    rules: {
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Text must stay text.",
        })),
      ],
    },
  },
];
