// Lists a zip archive's members with yauzl, and reads each as a stream. Node's own zip classes are experimental, open
// only a path, and read 4 MB at a time.

import { isUtf8 } from "node:buffer";
import { callbackify } from "node:util";
import { crc32 } from "node:zlib";
import { type Entry, fromRandomAccessReaderPromise, getFileNameLowLevel, RandomAccessReader } from "yauzl";
import { DataError, MrjoinError } from "../../errors/errors.ts";
import { KB } from "../../errors/sizes.ts";
import { plural } from "../../errors/wording.ts";
import { chunksOf, type FileRef, type OpenFile, openFile, readSome } from "../../fs/file-ref.ts";
import { freedAfterUse } from "../../fs/free-buffers.ts";
import { type DecompressOptions, decompress, type InputCodec } from "../unpack/decompress.ts";

/** The compression methods by their numbers. */
const CODECS: Record<number, InputCodec> = { 8: "zip", 93: "zstd" };
const STORED = 0;
const UNREAD_METHODS: Record<number, string> = { 9: "Deflate64", 12: "bzip2", 14: "LZMA", 95: "xz", 98: "PPMd" };
const DIRECTORY_ENTRY_SIGNATURE = "PK\x01\x02";
/** The top four bits of a member's attributes are its Unix file type. */
const FILE_TYPE_SHIFT = 28;
const SYMBOLIC_LINK = 0o12;
/** What a run keeps for each file of its inputs. */
const MEMORY_PER_MEMBER = 4 * KB;
const UNPACK_IT = "unpack the archive first, as with 7z x";

export interface Member {
  /** Its folders and its name, with a slash between each two. */
  path: string;
  /** What messages call it. */
  name: string;
  /** Its size and checksum when unpacked. */
  size: number;
  checksum: number;
  /** Where its packed bytes are. */
  archive: FileRef;
  start: number;
  end: number;
  codec?: InputCodec;
  /** Why it cannot be read. That is an error only if it is needed. */
  fault?: string;
}

export interface MemberOptions extends DecompressOptions {
  signal?: AbortSignal;
}

class ArchiveReader extends RandomAccessReader {
  private readonly file: OpenFile;

  constructor(file: OpenFile) {
    super();
    this.file = file;
  }

  override read(into: Buffer, offset: number, length: number, position: number, done: (error: Error) => void): void {
    callbackify(async () => {
      if (position + length > this.file.size) throw new Error("its directory points past its end");
      await this.file.read(into.subarray(offset, offset + length), position);
    })(done);
  }
}

function damageError(name: string, reason: string): DataError {
  return new DataError(name, undefined, `not a whole zip file (${reason}); get a fresh copy`);
}

function pathOf({ fileNameRaw, generalPurposeBitFlag, extraFields }: Entry): string {
  // macOS writes names in UTF-8 without the flag that says so.
  if (isUtf8(fileNameRaw)) return fileNameRaw.toString().replaceAll("\\", "/");
  return getFileNameLowLevel(generalPurposeBitFlag, fileNameRaw, extraFields, false);
}

function faultOf(entry: Entry): string | undefined {
  const method = entry.compressionMethod;
  if (entry.isEncrypted()) return `this file is encrypted; ${UNPACK_IT}, which asks for the password`;
  if (entry.externalFileAttributes >>> FILE_TYPE_SHIFT === SYMBOLIC_LINK) return `this is a link; ${UNPACK_IT}`;
  if (method === STORED || CODECS[method]) return undefined;
  return `this file is compressed with ${UNREAD_METHODS[method] ?? `method ${method}`}, which cannot be read; ${UNPACK_IT}`;
}

async function readDirectory(file: OpenFile, memory: number): Promise<Member[]> {
  const zip = await fromRandomAccessReaderPromise(new ArchiveReader(file), file.size, { decodeStrings: false });
  if (zip.entryCount * MEMORY_PER_MEMBER > memory) {
    const problem = `it lists ${plural(zip.entryCount, "file")}, which do not fit in the memory`;
    throw new DataError(file.name, undefined, `${problem}; raise --memory`);
  }
  const members: Member[] = [];
  for await (const entry of zip.eachEntry()) {
    const path = pathOf(entry);
    if (path.endsWith("/") && entry.uncompressedSize === 0) continue;
    const { fileDataStart: start } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
    members.push({
      path,
      name: `${file.name}/${path}`,
      size: entry.uncompressedSize,
      checksum: entry.crc32,
      archive: file.ref,
      start,
      end: start + entry.compressedSize,
      codec: CODECS[entry.compressionMethod],
      fault: faultOf(entry),
    });
  }
  // No checksum covers the number of entries, and one that is too low would leave files out.
  const next = await readSome(file, Number(zip.readEntryCursor), DIRECTORY_ENTRY_SIGNATURE.length);
  if (next.toString("latin1") === DIRECTORY_ENTRY_SIGNATURE) throw new Error("it holds more files than it says");
  return members;
}

/** All of an archive's members but its folders. */
export async function listMembers(archive: FileRef, memory: number): Promise<Member[]> {
  using file = await openFile(archive);
  return await readDirectory(file, memory).catch((error: Error) => {
    if (error instanceof MrjoinError) throw error;
    const isReadByOthers = /encryption|multi-disk/.test(error.message);
    if (isReadByOthers) throw new DataError(file.name, undefined, `${error.message}; ${UNPACK_IT}`);
    // The sentences after yauzl's first are guesses.
    throw damageError(file.name, error.message.replace(/\. .*/, ""));
  });
}

/** A member's contents. It fails as soon as they exceed the stated size, and at their end if the checksum is wrong. */
export async function* readMember(member: Member, options: MemberOptions): AsyncIterable<Buffer> {
  const { name, archive, start, end, codec, fault } = member;
  if (fault) throw new DataError(name, undefined, fault);
  const packed = freedAfterUse(chunksOf(archive, { ...options, start, end }));
  let [size, checksum] = [0, 0];
  for await (const chunk of codec ? decompress(codec, name, packed, options) : packed) {
    size += chunk.length;
    if (size > member.size) break;
    checksum = crc32(chunk, checksum);
    yield chunk;
  }
  if (size !== member.size) throw damageError(name, "its size is not the one stated");
  if (checksum !== member.checksum) throw damageError(name, "its checksum is wrong");
}
