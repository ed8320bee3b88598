package io.spillway.store;

import io.spillway.platform.Disk;
import java.nio.file.Path;

/** Tells the data directory of a cluster's node, whose store nothing but that node may change. */
public final class ClusterMarker {
  /** The folder in which a node keeps all that a single broker does not have. */
  public static final String FOLDER = "cluster";

  /** The file in it that says which node this is. */
  public static final String FILE = "node";

  private ClusterMarker() {}

  public static boolean isIn(Disk disk, Path dataDir) {
    return disk.exists(dataDir.resolve(FOLDER).resolve(FILE));
  }
}
