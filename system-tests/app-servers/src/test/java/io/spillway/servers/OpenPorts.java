package io.spillway.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The ports on which a process listens, as Linux tells them. Elsewhere it finds none. */
final class OpenPorts {
  private static final String LISTENING = "0A";

  /** 127.0.0.1, alone or inside an IPv6 address, and ::1, as a little-endian kernel prints them. */
  private static final String LOOPBACK = "(0{16}FFFF0000)?0100007F|0{24}01000000";

  private OpenPorts() {}

  static List<Integer> beyondLoopback(long pid) throws IOException {
    Path process = Path.of("/proc", Long.toString(pid));
    List<Integer> ports = new ArrayList<>();
    for (Path table : List.of(process.resolve("net/tcp"), process.resolve("net/tcp6"))) {
      if (Files.exists(table)) {
        Set<String> own = openFiles(process);
        for (String line : Files.readAllLines(table)) {
          String[] columns = line.strip().split("[\\s:]+");
          if (columns[5].equals(LISTENING)
              && own.contains("socket:[" + columns[13] + "]")
              && !columns[1].matches(LOOPBACK)) {
            ports.add(Integer.parseInt(columns[2], 16));
          }
        }
      }
    }
    return ports;
  }

  private static Set<String> openFiles(Path process) throws IOException {
    Set<String> targets = new HashSet<>();
    try (Stream<Path> links = Files.list(process.resolve("fd"))) {
      for (Path link : links.toList()) {
        try {
          targets.add(Files.readSymbolicLink(link).toString());
        } catch (NoSuchFileException closedMeanwhile) {
          // It was no listener, or is none now.
        }
      }
    }
    return targets;
  }
}
