package io.spillway.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.config.PasswordHash;
import io.spillway.config.Printable;
import io.spillway.config.Rights;
import io.spillway.config.Settings;
import java.io.BufferedReader;
import java.io.Console;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Edits the users in a server's file. */
@Command(
    name = "user",
    description = "Edits the users in a server's file. The server reads it at a start or a reload.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class UserCommand {
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}._@-]{1,100}");
  private static final Pattern MISREAD = Pattern.compile("[\\x00\\uFEFF\\uFFFD]");
  private static final int MAX_PASSWORD_LENGTH = 200;
  private static final String OLD_PASSWORDS = "oldPasswords.";
  private static final String FILE = "The server's .properties file.";

  @Spec private CommandSpec spec;

  @Command(
      name = "add",
      description =
          "Adds a user, or changes a password and the rights that are given. The password is asked for, or read from standard input.")
  void add(
      @Parameters(paramLabel = "NAME") String name,
      @Option(names = "--config", required = true, paramLabel = "FILE", description = FILE)
          Path file,
      @Mixin RightsOptions rights,
      @Option(names = "--keep-old", description = "The old password works too, until 'drop-old'.")
          boolean keepOld)
      throws IOException {
    checkName(name);
    Map<String, String> entries = new LinkedHashMap<>();
    entries.put("users." + name, PasswordHash.of(readPassword()).text());
    entries.putAll(rights.entriesFor(name));
    entries.forEach(Settings.none()::with); // Refuses what the server would.
    editor(file)
        .edit(
            all -> {
              boolean hadOld = removeAny(Set.of(OLD_PASSWORDS + name), all);
              if (keepOld) {
                all.put(OLD_PASSWORDS + name, passwordToKeep(name, all, hadOld));
              }
              all.putAll(entries);
            });
    spec.commandLine().getOut().println("Saved user " + name + " in " + file);
  }

  private static void checkName(String name) {
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "A user's name has 1 to 100 letters, digits, '.', '_', '@' or '-'.");
    }
  }

  private static String passwordToKeep(String name, Map<String, String> entries, boolean hadOld) {
    String password = entries.get("users." + name);
    if (password == null) {
      throw new IllegalArgumentException("The file has no users." + name + " to keep.");
    } else if (hadOld) {
      throw new IllegalArgumentException(
          "User %s has two passwords already. End that rotation with 'user drop-old' first."
              .formatted(Printable.quote(name)));
    }
    return password;
  }

  @Command(name = "drop-old", description = "Ends a rotation: only the new password works.")
  void dropOld(
      @Parameters(paramLabel = "NAME") String name,
      @Option(names = "--config", required = true, paramLabel = "FILE", description = FILE)
          Path file)
      throws IOException {
    editor(file)
        .edit(
            all -> {
              if (!removeAny(Set.of(OLD_PASSWORDS + name), all)) {
                throw new IllegalArgumentException(
                    "User " + Printable.quote(name) + " has no old password in " + file + ".");
              }
            });
    spec.commandLine().getOut().println("Dropped the old password of " + name + " in " + file);
  }

  @Command(
      name = "rights",
      description = "Changes the rights that are given, and not the password. '' takes one away.")
  void rights(
      @Parameters(paramLabel = "NAME", description = "A user, or * for everybody.") String name,
      @Option(names = "--config", required = true, paramLabel = "FILE", description = FILE)
          Path file,
      @Mixin RightsOptions rights)
      throws IOException {
    if (!name.equals("*")) {
      checkName(name);
    }
    Map<String, String> entries = rights.entriesFor(name);
    if (entries.isEmpty()) {
      throw new IllegalArgumentException("Give --send, --consume, --view, --manage or --roles.");
    }
    entries.forEach(Settings.none()::with);
    editor(file).edit(all -> all.putAll(entries));
    spec.commandLine().getOut().println("Saved the rights of " + name + " in " + file);
  }

  @Command(name = "remove", description = "Removes a user's password and rights.")
  void remove(
      @Parameters(paramLabel = "NAME") String name,
      @Option(names = "--config", required = true, paramLabel = "FILE", description = FILE)
          Path path)
      throws IOException {
    editor(path).edit(entries -> remove(name, entries, path));
  }

  private static void remove(String name, Map<String, String> entries, Path path) {
    boolean hadRights = hasAny("rights.", entries);
    boolean hadUsers = hasAny("users.", entries);
    Set<String> keys =
        new HashSet<>(Set.of("users." + name, OLD_PASSWORDS + name, "rights." + name + ".roles"));
    Stream.of(Rights.Right.values()).forEach(right -> keys.add("rights." + name + "." + right));
    if (!removeAny(keys, entries)) {
      throw new IllegalArgumentException(
          "There is no user " + Printable.quote(name) + " in " + path + ".");
    }
    // With no user, or no right, the file would go back to letting everybody do everything.
    if (hadRights && !hasAny("rights.", entries)) {
      entries.put("rights.*.send", "");
    }
    if (hadUsers && !hasAny("users.", entries) && !hasAny("allowAnonymous", entries)) {
      entries.put("allowAnonymous", "false");
    }
  }

  private static boolean removeAny(Set<String> keys, Map<String, String> entries) {
    return entries
        .keySet()
        .removeIf(key -> !Collections.disjoint(standardKeys(key, entries), keys));
  }

  private static boolean hasAny(String prefix, Map<String, String> entries) {
    return entries.keySet().stream()
        .flatMap(key -> standardKeys(key, entries).stream())
        .anyMatch(key -> key.startsWith(prefix));
  }

  /** A key in the file may have a prefix, such as ActiveMQ's {@code broker.}. */
  private static Set<String> standardKeys(String key, Map<String, String> entries) {
    return SettingsFile.settingsOf(key, entries.getOrDefault(key, "")).asMap().keySet();
  }

  private SettingsEditor editor(Path file) {
    return new SettingsEditor(file, spec.commandLine().getErr());
  }

  @Command(name = "list", description = "Lists the users, the roles and their rights.")
  void list(
      @Option(names = "--config", required = true, paramLabel = "FILE", description = FILE)
          Path file)
      throws IOException {
    PrintWriter out = spec.commandLine().getOut();
    for (Map.Entry<String, String> entry : SettingsFile.read(file).settings().asMap().entrySet()) {
      if (entry.getKey().startsWith("users.") || entry.getKey().startsWith(OLD_PASSWORDS)) {
        out.println(Printable.escape(entry.getKey()));
      } else if (entry.getKey().startsWith("rights.") || entry.getKey().startsWith("roles.")) {
        out.println(Printable.escape(entry.getKey() + " = " + entry.getValue()));
      }
    }
  }

  @SuppressWarnings("SystemConsoleNull") // It is null without a terminal on Java 17.
  private static String readPassword() throws IOException {
    Console console = System.console();
    char[] typed = console == null ? null : console.readPassword("Password: ");
    String password =
        typed != null
            ? new String(typed)
            : new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
    if (password != null && MISREAD.matcher(password).find()) {
      throw new IllegalArgumentException(
          "The password is not UTF-8 without a byte order mark, so no client could give it.");
    }
    if (password == null || password.isEmpty() || password.length() > MAX_PASSWORD_LENGTH) {
      throw new IllegalArgumentException(
          "A password has 1 to " + MAX_PASSWORD_LENGTH + " characters.");
    }
    return password;
  }
}
