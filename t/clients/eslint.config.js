import js from "@eslint/js";

const globals = { clearInterval: false, console: false, process: false, setInterval: false };

export default [js.configs.recommended, { languageOptions: { globals } }];
