import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      "no-undef": "off", // tsc knows the browser's and Node's names
      eqeqeq: "error",
      "prefer-const": "error",
      // Topic names, client ids and records come from anyone, and must stay text.
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property }))],
    },
  },
  // A page that is opened from a disk may load no module.
  { files: ["internal/book/assets/*.js"], languageOptions: { sourceType: "script" } },
];
