package io.spillway.server.convert;

import io.spillway.broker.JaasConfiguration;
import io.spillway.config.DestinationPattern;
import io.spillway.config.PasswordHash;
import io.spillway.config.Printable;
import io.spillway.config.Rights;
import io.spillway.config.Rights.Right;
import io.spillway.config.Setting;
import io.spillway.server.convert.Conversion.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.security.auth.login.AppConfigurationEntry;
import org.jspecify.annotations.Nullable;

/**
 * Gathers users, their groups, and the groups' rights, and writes them as roles. Whatever is
 * missing leaves the broker closed, never open.
 */
final class Accounts {
  /** A password takes about a quarter of a second to hash. */
  static final int MAX_USERS = 1000;

  /** As a group, and as a user. */
  static final String EVERYBODY = "*";

  /** Neither of ActiveMQ's brokers has the like of {@code view}. */
  private static final List<Right> CONVERTED = List.of(Right.SEND, Right.CONSUME, Right.MANAGE);

  private static final Pattern NOT_BY_PASSWORD =
      Pattern.compile("(Guest|Certificate|Krb5)LoginModule");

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
  private final Map<String, Map<Right, Set<String>>> roles = new TreeMap<>();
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

  /** Keeps the old login modules, if there is a login.config beside the XML file and they fit. */
  boolean useJaas(Node node, String domain) {
    Path file = out.directory().resolve("login.config");
    if (!Files.isRegularFile(file)) {
      return false;
    }
    try {
      String modules =
          JaasConfiguration.read(file, domain).stream()
              .map(AppConfigurationEntry::getLoginModuleName)
              .distinct()
              .collect(Collectors.joining(", "));
      if (NOT_BY_PASSWORD.matcher(modules).find()) {
        throw new IllegalArgumentException(
            "login.config is not used, since it lets clients in without a password: " + modules);
      }
      out.set(Setting.JAAS_CONFIG, file);
      out.set(Setting.JAAS_DOMAIN, domain);
      out.note(
          Level.ASSUMED,
          node,
          "Logins go to the entry %s of login.config. The server's class path needs %s."
              .formatted(Printable.quote(domain), modules));
      groupsByUser.putIfAbsent(EVERYBODY, Set.of());
      return true;
    } catch (IllegalArgumentException e) {
      out.left(node, String.valueOf(e.getMessage()));
      return false;
    }
  }

  private boolean usesJaas() {
    return out.settings().containsKey(Setting.JAAS_DOMAIN.key());
  }

  boolean hasUsers() {
    return usesJaas() || hasKey("users.");
  }

  private boolean hasKey(String prefix) {
    return out.settings().keySet().stream().anyMatch(key -> key.startsWith(prefix));
  }

  /**
   * Writes the roles and rights. With no authorizer, every user has them all.
   *
   * @param groups all that the authorizer names
   */
  void write(@Nullable Authorizer authorizer, Stream<String> groups) {
    if (login != null && groupsByUser.isEmpty()) {
      out.left(
          login,
          "Clients must log in, but no users are known, so nobody has any right. Give --users and --groups, or run 'spillway user add'.");
      denyAll();
    } else if (authorizer != null) {
      groups
          .distinct()
          .sorted()
          .filter(it -> !it.equals(EVERYBODY))
          .forEach(it -> writeRole(authorizer, it));
      groupsByUser.forEach((user, own) -> writeUser(authorizer, user, own));
      if (!hasKey("rights.") && !hasKey("roles.")) {
        denyAll();
      }
    } else if (usesJaas() && login != null) {
      CONVERTED.forEach(right -> out.set("rights." + EVERYBODY + "." + right, Rights.EVERYTHING));
      out.note(
          Level.ASSUMED, login, "As in the old broker, everybody who can log in has every right.");
    }
  }

  private void writeRole(Authorizer authorizer, String group) {
    try {
      Conversion.check("roles." + group + ".send", "")
          .with("rights.user.roles", group)
          .broker("server");
    } catch (IllegalArgumentException e) {
      // Known members get its rights as their own.
      if (usesJaas() && login != null) {
        out.left(login, "The group " + Printable.quote(group) + " cannot be a role's name.");
      }
      return;
    }
    for (Right right : CONVERTED) {
      Supplier<Set<String>> lookUp = () -> authorizer.patterns(group, Set.of(group), right);
      // Where the members are known, the notes are about them, as another group may fill a gap.
      Set<String> patterns = usesJaas() ? lookUp.get() : out.withoutNotes(lookUp);
      if (!patterns.isEmpty()) {
        roles.computeIfAbsent(group, unused -> new EnumMap<>(Right.class)).put(right, patterns);
        writeList("roles." + group + "." + right, patterns);
      }
    }
  }

  /** A user gets, as its own rights, whatever only several of its groups together allow. */
  private void writeUser(Authorizer authorizer, String user, Set<String> groups) {
    List<String> own = groups.stream().filter(roles::containsKey).sorted().toList();
    writeList("rights." + user + ".roles", own);
    for (Right right : CONVERTED) {
      List<String> fromRoles =
          own.stream()
              .flatMap(
                  role -> roles.getOrDefault(role, Map.of()).getOrDefault(right, Set.of()).stream())
              .toList();
      writeList(
          "rights." + user + "." + right,
          authorizer.patterns(user, groups, right).stream()
              .filter(pattern -> !covers(fromRoles, pattern))
              .toList());
    }
  }

  private void writeList(String key, Collection<String> items) {
    if (!items.isEmpty()) {
      out.set(key, items.contains(">") ? ">" : String.join(", ", items));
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
