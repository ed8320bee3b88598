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

  /** The rights of a user who has been removed since it logged in. */
  public static final Rights REVOKED = new Rights(List.of());

  static final String EVERYBODY = "*";

  /** A kind of right. None implies another, but that {@code manage} includes {@code view}. */
  public enum Right {
    SEND,
    CONSUME,
    MANAGE,
    VIEW;

    /** Returns how a refusal names it. */
    public String quoted() {
      return this == VIEW ? "'view' or 'manage'" : "'" + this + "'";
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  record Grant(Right right, List<DestinationPattern> patterns) {
    boolean gives(Right wanted) {
      return right == wanted || (right == Right.MANAGE && wanted == Right.VIEW);
    }
  }

  private final @Nullable List<Grant> grants;

  private Rights(@Nullable List<Grant> grants) {
    this.grants = grants;
  }

  static Rights of(Settings given, @Nullable String user, Set<String> groups) {
    if (!areGivenIn(given)) {
      return ALL;
    }
    Set<String> roles = new HashSet<>(groups);
    for (Assignment assignment : given.assignments()) {
      if (assignment.value() instanceof Roles some && isFor(user, assignment)) {
        roles.addAll(some.names());
      }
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

  /** Tells whether any key is about rights. If none is, everybody has them all. */
  static boolean areGivenIn(Settings given) {
    return given.assignments().stream()
        .anyMatch(each -> each.value() instanceof Grant || each.value() instanceof Roles);
  }

  private static boolean isFor(@Nullable String user, Assignment assignment) {
    String grantee = assignment.key().qualifier();
    return grantee.equals(EVERYBODY) || grantee.equals(user);
  }

  /** Tells whether a right is given for any destination at all. */
  public boolean allowAnywhere(Right right) {
    return grants == null || grants.stream().anyMatch(grant -> grant.gives(right));
  }

  /** Tells whether one grant covers a name, or everything that a wildcard name could match. */
  public boolean allow(Right right, String name) {
    if (grants == null) {
      return true;
    }
    for (Grant grant : grants) {
      for (DestinationPattern pattern : grant.patterns()) {
        if (grant.gives(right) && pattern.covers(name)) {
          return true;
        }
      }
    }
    return false;
  }
}
