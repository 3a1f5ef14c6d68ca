// How a column's part of a Parquet schema nests: as structs, lists and maps around the leaves, which hold the values.
// Its text is JSON of that shape. A map is an object in the order of its entries, whose names are the keys' texts.
import type { SchemaElement } from "hyparquet";
import { NODE_LEAF, NODE_LIST, NODE_MAP, NODE_STRUCT } from "../../kernel/parquet-layout.ts";
import { type ValueKind, valueKindOf } from "./value-kind.ts";

interface Levels {
  /** The definition level from which this is not null. A list or map has entries from the level after it. */
  definition: number;
  /** How many lists and maps lie around this. A further entry of a list or map repeats at the level after it. */
  repetition: number;
  isOptional: boolean;
  /** The leaves in it, in the file's order. */
  leaves: Leaf[];
}

export interface Leaf extends Levels {
  is: "leaf";
  element: SchemaElement;
  kind: ValueKind;
  /** The names from the column's down to the leaf's. */
  path: string[];
}

export type Shape =
  | Leaf
  | (Levels & { is: "struct"; names: string[]; fields: Shape[] })
  | (Levels & { is: "list"; item: Shape })
  | (Levels & { is: "map"; key: Shape; value: Shape });

/** The kernel's number for each kind of shape. */
export const NODE_KINDS = { leaf: NODE_LEAF, struct: NODE_STRUCT, list: NODE_LIST, map: NODE_MAP };

/** The bits that each level or dictionary index takes. */
export function bitsOf(greatest: number): number {
  return 32 - Math.clz32(greatest);
}

interface SchemaNode {
  element: SchemaElement;
  children: SchemaNode[];
  path: string[];
}

type Depth = Pick<Levels, "definition" | "repetition">;

function treeOf(elements: Iterator<SchemaElement>, parentPath: string[]): SchemaNode {
  const element: SchemaElement = elements.next().value;
  const path = [...parentPath, element.name];
  return { element, path, children: Array.from({ length: element.num_children ?? 0 }, () => treeOf(elements, path)) };
}

function isRepeated({ element }: SchemaNode): boolean {
  return element.repetition_type === "REPEATED";
}

function entryDepth({ definition, repetition }: Depth): Depth {
  return { definition: definition + 1, repetition: repetition + 1 };
}

function listOf(item: Shape, depth: Depth, isOptional: boolean): Shape {
  return { is: "list", item, ...depth, isOptional, leaves: item.leaves };
}

/** A repeated field that no list or map lies directly around is a list by itself. */
function fieldShape(node: SchemaNode, parent: Depth): Shape {
  if (isRepeated(node)) return listOf(valueShape(node, entryDepth(parent), false), parent, false);
  const isOptional = node.element.repetition_type !== "REQUIRED";
  return valueShape(node, { ...parent, definition: parent.definition + Number(isOptional) }, isOptional);
}

/** Older writers make a list's repeated field the item itself. These are the rules of the Parquet specification. */
function isOwnItem(entry: SchemaNode, list: SchemaNode): boolean {
  const { children, element } = entry;
  if (children.length !== 1 || isRepeated(children[0])) return true;
  return element.name === "array" || element.name === `${list.element.name}_tuple`;
}

function valueShape(node: SchemaNode, depth: Depth, isOptional: boolean): Shape {
  const { element, children, path } = node;
  if (children.length === 0) {
    const leaf: Leaf = { is: "leaf", element, kind: valueKindOf(element), path, ...depth, isOptional, leaves: [] };
    leaf.leaves.push(leaf);
    return leaf;
  }
  const annotation = element.logical_type?.type ?? element.converted_type;
  const [entry] = children;
  if (children.length === 1 && isRepeated(entry)) {
    const inner = entryDepth(depth);
    const isMap = annotation === "MAP" || annotation === "MAP_KEY_VALUE";
    if (isMap && entry.children.length === 2) {
      const [key, value] = entry.children.map((child) => fieldShape(child, inner));
      return { is: "map", key, value, ...depth, isOptional, leaves: [...key.leaves, ...value.leaves] };
    }
    // A map without values is a list of its keys.
    if (isMap || annotation === "LIST") {
      const item = isOwnItem(entry, node) ? valueShape(entry, inner, false) : fieldShape(entry.children[0], inner);
      return listOf(item, depth, isOptional);
    }
  }
  const fields = children.map((child) => fieldShape(child, depth));
  const names = children.map((child) => child.element.name);
  return { is: "struct", names, fields, ...depth, isOptional, leaves: fields.flatMap(({ leaves }) => leaves) };
}

/** The shape of a column, from its elements in the file's order. */
export function shapeOf(elements: readonly SchemaElement[]): Shape {
  return fieldShape(treeOf(elements.values(), []), { definition: 0, repetition: 0 });
}
