/** The web addresses at which an HDFS may answer, and who asks. */
export interface HdfsAccess {
  nameNodes: string[];
  user: string;
}

/** A file in HDFS, as plain data that can be sent to a thread or a container. */
export interface HdfsRef {
  name: string;
  size: number;
  hdfs: HdfsAccess & { path: string; modificationTime: number };
  /** The bytes from `start` to `end` are also in a local file, from `at`. */
  copy?: { fd: number; at: number; start: number; end: number };
}
