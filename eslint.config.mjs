import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["target/", "editors/vscode/dist/"]),
  js.configs.recommended,
  { files: ["**/*.{js,mjs}"], languageOptions: { globals: globals.node } },
  {
    files: ["grammar/tree-sitter/grammar.js"],
    languageOptions: {
      sourceType: "commonjs",
      globals: Object.fromEntries(
        "alias choice field grammar optional prec repeat seq".split(" ").map((name) => [name, "readonly"]),
      ),
    },
  },
  // Functions that the tests hand to Playwright run in the page.
  { files: ["tests/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: {
      parserOptions: {
        project: ["editors/vscode/tsconfig.json", "editors/vscode/tsconfig.webview.json"],
        tsconfigRootDir: import.meta.dirname,
      },
    },
    rules: { "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }] },
  },
);
