export { encodeJsonRows, JsonEncoder } from "./encode";
export { addJsonField } from "./fields";
export { noteJsonKinds } from "./kinds";
export { scanAnyJsonRow, scanJson } from "./scan";
export { JsonScanner } from "./scanner";
export { unfoldJson } from "./unfold";
export { scanUsualJsonRow } from "./usual-row";
export { copyJsonValue } from "./values";
