package io.spillway.server.cli;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that give a user rights. An empty value takes a right away. */
final class RightsOptions {
  private static final String PATTERNS = "PATTERNS";

  @Option(names = "--send", paramLabel = PATTERNS, description = "Where the user may send.")
  private @Nullable String send;

  @Option(names = "--consume", paramLabel = PATTERNS, description = "What the user may consume.")
  private @Nullable String consume;

  @Option(names = "--view", paramLabel = PATTERNS, description = "Whose figures it may read.")
  private @Nullable String view;

  @Option(names = "--manage", paramLabel = PATTERNS, description = "What it may administer.")
  private @Nullable String manage;

  @Option(names = "--roles", paramLabel = "ROLES", description = "The roles that the user has.")
  private @Nullable String roles;

  /** Returns the settings for the flags that were given, in a new map. */
  Map<String, String> entriesFor(String user) {
    String prefix = "rights." + user + ".";
    Map<String, String> entries = new LinkedHashMap<>();
    Optional.ofNullable(consume).ifPresent(it -> entries.put(prefix + "consume", it));
    Optional.ofNullable(manage).ifPresent(it -> entries.put(prefix + "manage", it));
    Optional.ofNullable(send).ifPresent(it -> entries.put(prefix + "send", it));
    Optional.ofNullable(view).ifPresent(it -> entries.put(prefix + "view", it));
    Optional.ofNullable(roles).ifPresent(it -> entries.put(prefix + "roles", it));
    return entries;
  }
}
