// Constants that the Parquet reader and writer share, in TypeScript and in the kernel's AssemblyScript.

// What a part of a column is.
export const NODE_LEAF = 0;
export const NODE_STRUCT = 1;
export const NODE_LIST = 2;
export const NODE_MAP = 3;
