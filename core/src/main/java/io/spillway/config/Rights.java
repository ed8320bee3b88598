package io.spillway.config;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one user may do, by destination pattern. Immutable. */
public final class Rights {
  /** The name under which rights to other connections' temporary destinations are given. */
  public static final String TEMPORARY = "$temp";

  /** The pattern under which rights to the broker as a whole are given. */
  public static final String EVERYTHING = ">";

  /** The rights of every user of a broker that names none. */
  public static final Rights ALL = new Rights(null);

  static final String EVERYBODY = "*";

  /** A kind of right. None implies another. */
  public enum Right {
    SEND,
    CONSUME,
    MANAGE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  record Grant(Right right, List<DestinationPattern> patterns) {}

  private final @Nullable List<Grant> grants;

  private Rights(@Nullable List<Grant> grants) {
    this.grants = grants;
  }

  static Rights of(Settings given, @Nullable String user, Set<String> groups) {
    Set<String> roles = new HashSet<>(groups);
    boolean restricted = false;
    for (Assignment assignment : given.assignments()) {
      restricted |= assignment.value() instanceof Grant || assignment.value() instanceof Roles;
      if (assignment.value() instanceof Roles some && isFor(user, assignment)) {
        roles.addAll(some.names());
      }
    }
    if (!restricted) {
      return ALL;
    }
    List<Grant> grants = new ArrayList<>();
    for (Assignment assignment : given.assignments()) {
      if (assignment.value() instanceof Grant grant
          && !grant.patterns().isEmpty()
          && (Roles.declaresOne(assignment)
              ? roles.contains(assignment.key().qualifier())
              : isFor(user, assignment))) {
        grants.add(grant);
      }
    }
    return new Rights(List.copyOf(grants));
  }

  private static boolean isFor(@Nullable String user, Assignment assignment) {
    String grantee = assignment.key().qualifier();
    return grantee.equals(EVERYBODY) || grantee.equals(user);
  }

  /** Tells whether a right is given for any destination at all. */
  public boolean allowAnywhere(Right right) {
    return grants == null || grants.stream().anyMatch(grant -> grant.right() == right);
  }

  /** Tells whether one grant covers a name, or everything that a wildcard name could match. */
  public boolean allow(Right right, String name) {
    if (grants == null) {
      return true;
    }
    for (Grant grant : grants) {
      for (DestinationPattern pattern : grant.patterns()) {
        if (grant.right() == right && pattern.covers(name)) {
          return true;
        }
      }
    }
    return false;
  }
}
