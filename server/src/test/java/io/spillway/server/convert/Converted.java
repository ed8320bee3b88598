package io.spillway.server.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.config.PropertiesReader;
import io.spillway.config.Settings;
import io.spillway.server.cli.InProcess;
import io.spillway.server.runtime.Server;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/** What {@code spillway convert} made of a file. */
record Converted(Path directory, int exitCode, String out, String err) {
  static Converted of(Path directory, String xml, String... options) throws IOException {
    Path file = Files.writeString(directory.resolve("old.xml"), xml);
    InProcess run =
        InProcess.run(
            Stream.concat(Stream.of("convert", file.toString()), Stream.of(options))
                .toArray(String[]::new));
    return new Converted(directory, run.exitCode(), run.out(), run.err());
  }

  static String sample(String name) throws IOException {
    try (InputStream in = Converted.class.getResourceAsStream(name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  /** Reads the output as the server reads its file. */
  Map<String, String> settings() {
    Map<String, String> all = new LinkedHashMap<>();
    PropertiesReader.read(out).forEach(entry -> all.put(entry.key(), entry.value()));
    return all;
  }

  /** Returns the notes on what could change a result. */
  String left() {
    return Stream.of(out.split("\n\n"))
        .filter(part -> part.startsWith("# Left"))
        .findAny()
        .orElse("");
  }

  /** Starts a server on loopback, with a free port and a scratch directory. */
  Server start() {
    Settings settings = Settings.none();
    for (Map.Entry<String, String> entry : settings().entrySet()) {
      settings = settings.with(entry.getKey(), entry.getValue());
    }
    return Server.start(
        "converted",
        settings
            .with("host", "127.0.0.1")
            .with("port", "0")
            .with("dataDir", directory.resolve("data").toString()));
  }
}
