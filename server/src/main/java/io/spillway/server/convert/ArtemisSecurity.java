package io.spillway.server.convert;

import static java.util.Objects.requireNonNull;

import io.spillway.config.DestinationPattern;
import io.spillway.config.Printable;
import io.spillway.config.Rights;
import io.spillway.config.Rights.Right;
import io.spillway.server.convert.Conversion.Level;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Converts Artemis's {@code security-setting}s. There a narrow match replaces a wider one, and so
 * can take a right away. Spillway's rights only add up, so such a wider right is not given at all.
 */
final class ArtemisSecurity {
  private static final String MANAGEMENT = "activemq.management";

  /** What {@code artemis create} writes into bootstrap.xml, which is not read. */
  private static final String DEFAULT_DOMAIN = "activemq";

  /**
   * One {@code security-setting}.
   *
   * @param pattern null if it could not be read, in which case it may be about any name
   * @param roles by type of permission
   */
  private record Match(
      Node node, @Nullable DestinationPattern pattern, Map<String, Set<String>> roles) {
    boolean permits(Set<String> groups, String type) {
      return !Collections.disjoint(groups, rolesFor(type));
    }

    Set<String> rolesFor(String type) {
      return roles.getOrDefault(type, Set.of());
    }
  }

  private final Node core;
  private final Conversion out;
  private final Wildcards wildcards;
  private final List<Match> matches = new ArrayList<>();

  /** For a role in the file, the roles of the login that count as it. */
  private final Map<String, Set<String>> aliases = new HashMap<>();

  private boolean enabled = true;

  ArtemisSecurity(Node core, Conversion out, Wildcards wildcards) {
    this.core = core;
    this.out = out;
    this.wildcards = wildcards;
  }

  Accounts convert(Accounts.LoginFiles files) {
    var accounts = new Accounts(out);
    out.child(core, "security-enabled", it -> enabled = it.flag());
    if (!enabled) {
      core.all("security-settings")
          .forEach(it -> out.noteWhole(Level.NOT_NEEDED, it, "Security is off."));
      if (!files.passwords().isEmpty()) {
        out.note(Level.NOT_NEEDED, core, "Security is off, so --users was not used.");
      }
      return accounts;
    }
    accounts.requireLogin(core);
    accounts.addUsers(core, files);
    if (!files.passwords().isEmpty() || !accounts.useJaas(core, DEFAULT_DOMAIN)) {
      out.note(
          Level.ASSUMED,
          core,
          "Only the users of --users may log in. login.config, which may let guests in, is not used.");
    }
    out.each(core.all("security-settings", "role-mapping"), this::readAliases);
    for (Node setting : core.all("security-settings", "security-setting")) {
      if (!out.attempt(setting, this::read)) {
        matches.add(new Match(setting, null, Map.of()));
      }
    }
    for (Node list : core.all("security-settings")) {
      list.descendants()
          .filter(it -> it.name().equals(XmlReader.INCLUDE))
          .forEach(it -> matches.add(new Match(it, null, Map.of())));
    }
    accounts.write(
        this::patterns,
        matches.stream().flatMap(it -> it.roles.values().stream()).flatMap(Set::stream));
    return accounts;
  }

  private void readAliases(Node mapping) {
    for (String role : mapping.list("to")) {
      aliases.computeIfAbsent(role, unused -> new HashSet<>()).add(mapping.required("from"));
    }
  }

  private void read(Node setting) {
    if (matches.size() >= Policies.MAX_PATTERNS) {
      throw new IllegalArgumentException(
          "Only " + Policies.MAX_PATTERNS + " patterns are converted.");
    }
    DestinationPattern pattern = Accounts.checked(wildcards.translate(setting.required("match")));
    var match = new Match(setting, pattern, new HashMap<>());
    for (Node permission : setting.all("permission")) {
      Set<String> roles =
          match.roles.computeIfAbsent(permission.required("type"), unused -> new HashSet<>());
      for (String role : permission.list("roles")) {
        roles.add(role);
        roles.addAll(aliases.getOrDefault(role, Set.of()));
      }
    }
    setting.all("permission").forEach(it -> explain(match, it));
    matches.add(match);
  }

  private void explain(Match match, Node permission) {
    String type = permission.required("type");
    Set<String> roles = match.rolesFor(type);
    Set<String> readers = match.rolesFor("consume");
    String quoted = Printable.quote(type);
    if (type.equals("browse")) {
      if (!roles.equals(readers)) {
        out.left(permission, "In Spillway, exactly those who may consume may browse.");
      }
    } else if (type.equals("manage")) {
      if (!requireNonNull(match.pattern).matches(MANAGEMENT)) {
        out.note(Level.NOT_NEEDED, permission, "'manage' counts only on the management address.");
      }
    } else if (!type.equals("send") && !type.equals("consume")) {
      if (roles.containsAll(readers) && roles.containsAll(match.rolesFor("send"))) {
        out.note(
            Level.NOT_NEEDED, permission, quoted + " is given to all who may send or consume.");
      } else {
        out.left(
            permission,
            "Spillway has no right like "
                + quoted
                + ". Whoever may use a destination may create it, unless autoCreate=false.");
      }
    }
  }

  private Set<String> patterns(String user, Set<String> groups, Right right) {
    String type = right.toString();
    Set<String> patterns = new LinkedHashSet<>();
    for (Match match : matches) {
      DestinationPattern pattern = match.pattern;
      if (pattern == null
          || !match.permits(groups, type)
          || (right == Right.MANAGE ? !pattern.matches(MANAGEMENT) : isInternal(pattern))) {
        continue;
      }
      Optional<Match> denial =
          matches.stream()
              .filter(it -> !it.permits(groups, type) && mayOverride(it.pattern, pattern, right))
              .findFirst();
      if (denial.isPresent()) {
        out.left(
            match.node,
            "%s is not given '%s' for %s, since line %s may take part of that away. List the patterns that the user needs."
                .formatted(
                    Printable.quote(user),
                    type,
                    Printable.quote(pattern.toString()),
                    denial.get().node.line()));
      } else {
        patterns.add(right == Right.MANAGE ? Rights.EVERYTHING : pattern.toString());
      }
    }
    return patterns;
  }

  private static boolean mayOverride(
      @Nullable DestinationPattern other, DestinationPattern pattern, Right right) {
    if (other == null) {
      return true;
    }
    boolean isWider = other.covers(pattern.toString()) && !other.equals(pattern);
    return !isWider
        && (right == Right.MANAGE
            ? other.matches(MANAGEMENT)
            : other.overlaps(pattern) && !isInternal(other));
  }

  private static boolean isInternal(DestinationPattern pattern) {
    return pattern.toString().matches("activemq\\.(management|notifications)(\\..*)?");
  }
}
