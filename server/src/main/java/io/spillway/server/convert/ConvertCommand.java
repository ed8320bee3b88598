package io.spillway.server.convert;

import static java.util.Objects.requireNonNull;

import io.spillway.config.Printable;
import io.spillway.config.Units;
import io.spillway.server.convert.Conversion.Level;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The command line of {@code spillway convert}. */
@Command(
    name = "convert",
    sortOptions = false,
    description = {
      "Prints the settings that match ActiveMQ Classic's activemq.xml or Artemis's broker.xml.",
      "Comments name all that has no setting. If that could change a result, the exit code is 3."
    })
@SuppressWarnings({"NullAway.Init", "FieldCanBeFinal"}) // Picocli fills the fields.
public final class ConvertCommand implements Callable<Integer> {
  private static final int INCOMPLETE = 3;
  private static final int MAX_BYTES = 4 << 20;

  @Spec private CommandSpec spec;

  @Parameters(paramLabel = "FILE", description = "The activemq.xml or broker.xml.")
  private Path file;

  @Option(
      names = "-D",
      paramLabel = "NAME=VALUE",
      description = "The value of a placeholder. Can be repeated.")
  private Map<String, String> definitions = new LinkedHashMap<>();

  @Option(
      names = "--properties",
      paramLabel = "FILE",
      description = "A file of such values, such as credentials.properties. Can be repeated.")
  private List<Path> propertyFiles = new ArrayList<>();

  @Option(
      names = "--users",
      paramLabel = "FILE",
      description = "users.properties or artemis-users.properties.")
  private @Nullable Path users;

  @Option(
      names = "--groups",
      paramLabel = "FILE",
      description = "groups.properties or artemis-roles.properties.")
  private @Nullable Path groups;

  @Override
  public Integer call() throws IOException {
    if (groups != null && users == null) {
      throw new IllegalArgumentException("--groups needs --users.");
    }
    byte[] xml = bytesOf(file);
    Path directory = requireNonNull(file.toAbsolutePath().normalize().getParent());
    var placeholders = new Placeholders(placeholderValues(directory));
    var logins = new Accounts.LoginFiles(propertiesOf(users), propertiesOf(groups));
    var conversion = new Conversion(directory);
    String broker;
    try {
      broker = convert(XmlReader.read(xml, placeholders), logins, conversion);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(file + ": " + e.getMessage(), e);
    }
    placeholders
        .defaultsUsed()
        .forEach(
            (node, name) ->
                conversion.note(
                    Level.ASSUMED,
                    node,
                    "The placeholder " + Printable.quote(name) + " has its default."));
    String heading = "Settings for 'spillway start', from a configuration of " + broker + ".";
    spec.commandLine().getOut().print(SettingsWriter.write(heading, conversion));
    spec.commandLine().getOut().flush();
    int left = conversion.notes(Level.LEFT).size();
    if (left > 0) {
      spec.commandLine()
          .getErr()
          .printf(
              "spillway convert: Left %s that could change a result. See the comments in the output.%n",
              left);
    }
    return left == 0 ? 0 : INCOMPLETE;
  }

  /** Returns the name of the product whose file it is. */
  private static String convert(Node document, Accounts.LoginFiles logins, Conversion out) {
    Optional<Node> classic = find(document, "beans", "broker");
    if (classic.isPresent()) {
      new ClassicBroker(classic.get(), out).convert(logins);
      ClassicBroker.reportBeans(document, classic.get(), out);
      ClassicBroker.leftovers().report(document, out);
      return "ActiveMQ Classic";
    }
    Node core =
        find(document, "configuration", "core")
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "It has neither Classic's <beans><broker> nor Artemis's <configuration><core>."));
    new ArtemisBroker(core, out).convert(logins);
    ArtemisBroker.leftovers().report(document, out);
    return "ActiveMQ Artemis";
  }

  private static Optional<Node> find(Node document, String wrapper, String name) {
    return document
        .get(wrapper)
        .orElse(document)
        .get(name)
        // Artemis's bootstrap.xml has a <broker> too.
        .filter(found -> found.children().stream().noneMatch(it -> it.name().equals("server")));
  }

  private Map<String, String> placeholderValues(Path directory) throws IOException {
    Map<String, String> values = new HashMap<>();
    values.put("activemq.conf", directory.toString());
    values.put("artemis.instance.etc", directory.toString());
    for (Path properties : propertyFiles) {
      values.putAll(propertiesOf(properties));
    }
    values.putAll(definitions);
    return values;
  }

  /** Reads it as the brokers do, since that is what it has meant so far. */
  private static Map<String, String> propertiesOf(@Nullable Path path) throws IOException {
    var properties = new Properties();
    if (path != null) {
      byte[] bytes = bytesOf(path);
      try {
        properties.load(new ByteArrayInputStream(bytes));
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(path + ": " + e.getMessage(), e);
      }
    }
    Map<String, String> map = new TreeMap<>();
    properties.stringPropertyNames().forEach(key -> map.put(key, properties.getProperty(key)));
    return map;
  }

  private static byte[] bytesOf(Path path) throws IOException {
    if (!Files.exists(path) || Files.isDirectory(path)) {
      throw new IllegalArgumentException("There is no file at " + path + ".");
    }
    try (InputStream in = Files.newInputStream(path)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new IllegalArgumentException(
            path + " is over the limit of " + Units.formatSize(MAX_BYTES) + ".");
      }
      return bytes;
    }
  }
}
