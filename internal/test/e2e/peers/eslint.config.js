import typescript from "typescript-eslint";

export default [...typescript.configs.strict];
