/** The compiled kernel in base64, written by scripts/build.ts. */
declare const binary: string;
export default binary;
