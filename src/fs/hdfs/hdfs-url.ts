const HDFS_URL = /^hdfs:(?:\/\/([^/]*))?(\/.*)?$/s;

export function isHdfs(path: string): boolean {
  return HDFS_URL.test(path);
}

/** As in Hadoop, the path is plain text: `%20` is three characters, and `?` and `#` are nothing special. */
export function parseHdfsUrl(url: string): { authority: string; path: string } {
  const [, authority = "", path = "/"] = HDFS_URL.exec(url) ?? [];
  return { authority, path };
}
