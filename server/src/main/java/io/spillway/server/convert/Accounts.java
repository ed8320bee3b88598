package io.spillway.server.convert;

import io.spillway.config.DestinationPattern;
import io.spillway.config.PasswordHash;
import io.spillway.config.Printable;
import io.spillway.config.Rights.Right;
import io.spillway.config.Setting;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gathers users, their groups, and the groups' rights, and writes each user's rights. Whatever is
 * missing leaves the broker closed, never open.
 */
final class Accounts {
  /** A password takes about a quarter of a second to hash. */
  static final int MAX_USERS = 1000;

  /** As a group, and as a user. */
  static final String EVERYBODY = "*";

  /**
   * The files of a JAAS properties login.
   *
   * @param passwords by user
   * @param members by group, separated by commas
   */
  record LoginFiles(Map<String, String> passwords, Map<String, String> members) {}

  /** Says what a user with these groups may do. */
  interface Authorizer {
    Set<String> patterns(String user, Set<String> groups, Right right);
  }

  private final Conversion out;
  private final Map<String, Set<String>> groupsByUser = new TreeMap<>();
  private @Nullable String lockedHash;
  private @Nullable Node login;

  Accounts(Conversion out) {
    this.out = out;
  }

  /** Records that the old broker asks for a login, because of this node. */
  void requireLogin(Node node) {
    login = node;
  }

  void addUser(Node node, String name, Supplier<String> password, Collection<String> groups) {
    if (name.equals(EVERYBODY) || groupsByUser.containsKey(name)) {
      throw new IllegalArgumentException(
          "The user " + Printable.quote(name) + " comes twice, or stands for everybody.");
    }
    if (groupsByUser.size() >= MAX_USERS) {
      throw new IllegalArgumentException("Only " + MAX_USERS + " users are converted.");
    }
    out.set("users." + name, hashOf(node, name, password));
    groupsByUser.put(name, Set.copyOf(groups));
  }

  private String hashOf(Node node, String user, Supplier<String> source) {
    String problem = "The password is empty, masked or hashed.";
    try {
      String password = source.get();
      if (!password.isEmpty() && !password.matches("(?s)ENC\\(.*\\)")) {
        return PasswordHash.of(password).text();
      }
    } catch (IllegalArgumentException e) {
      problem = String.valueOf(e.getMessage());
    }
    out.left(
        node,
        "%s The user %s keeps its rights, but cannot log in until 'spillway user add' sets a password."
            .formatted(problem, Printable.quote(user)));
    if (lockedHash == null) {
      lockedHash = PasswordHash.of(UUID.randomUUID().toString()).text();
    }
    return lockedHash;
  }

  void addUsers(Node node, LoginFiles files) {
    files.passwords.forEach(
        (user, password) -> {
          List<String> groups =
              files.members.entrySet().stream()
                  .filter(group -> Node.split(group.getValue()).contains(user))
                  .map(Map.Entry::getKey)
                  .toList();
          try {
            addUser(node, user, () -> password, groups);
          } catch (IllegalArgumentException e) {
            out.left(node, String.valueOf(e.getMessage()));
          }
        });
  }

  void allowAnonymous(String group) {
    out.set(Setting.ALLOW_ANONYMOUS, true);
    // A user could connect anonymously too, so rights for everybody give nobody more.
    groupsByUser.put(EVERYBODY, Set.of(group));
  }

  boolean hasUsers() {
    return out.settings().keySet().stream().anyMatch(key -> key.startsWith("users."));
  }

  /** Writes the rights. With no authorizer, every user has them all. */
  void write(@Nullable Authorizer authorizer) {
    if (login != null && groupsByUser.isEmpty()) {
      out.left(
          login,
          "Clients must log in, but no users are known, so nobody has any right. Give --users and --groups, or run 'spillway user add'.");
      denyAll();
    } else if (authorizer != null) {
      groupsByUser.forEach((user, groups) -> write(authorizer, user, groups));
      if (out.settings().keySet().stream().noneMatch(key -> key.startsWith("rights."))) {
        denyAll();
      }
    }
  }

  private void write(Authorizer authorizer, String user, Set<String> groups) {
    for (Right right : Right.values()) {
      Set<String> patterns = authorizer.patterns(user, groups, right);
      String list =
          patterns.stream()
              .filter(it -> !it.equals(">") && !patterns.contains(">"))
              .collect(Collectors.joining(", ", patterns.contains(">") ? ">" : "", ""));
      if (!list.isEmpty()) {
        out.set("rights." + user + "." + right, list);
      }
    }
  }

  /** With no key for any right, every user would have them all. */
  private void denyAll() {
    out.set("rights." + EVERYBODY + ".send", "");
  }

  /** Returns a pattern that a list of rights can hold. */
  static DestinationPattern checked(DestinationPattern pattern) {
    Conversion.check("rights.user.send", pattern + ", q");
    return pattern;
  }

  static boolean covers(Collection<String> patterns, String pattern) {
    return patterns.stream().anyMatch(it -> DestinationPattern.of(it).covers(pattern));
  }
}
