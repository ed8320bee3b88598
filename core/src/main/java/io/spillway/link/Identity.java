package io.spillway.link;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one login has proved. Rights follow from it and the settings. It goes with its connection,
 * so that two logins of one name never share groups.
 *
 * @param name what owns subscriptions and XA branches
 * @param groups the roles that a login module gave
 */
public record Identity(String name, Set<String> groups) {
  public Identity {
    groups = Set.copyOf(groups);
  }

  public static Identity named(String name) {
    return new Identity(name, Set.of());
  }

  /** Compares names alone, since groups can change between two logins. Null is anonymous. */
  public static boolean isSameUser(@Nullable Identity one, @Nullable Identity other) {
    return one == null ? other == null : other != null && one.name.equals(other.name);
  }
}
