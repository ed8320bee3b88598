package io.spillway.link;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one login has proved. Rights follow from it and the settings. It goes with its connection,
 * so that two logins of one name never share groups.
 *
 * @param name what owns subscriptions and XA branches
 * @param groups the roles that a login module gave
 * @param passwordId tells which of the user's passwords in the settings was given; else empty
 */
public record Identity(String name, Set<String> groups, Proof proof, String passwordId) {
  /** What has vouched for the name, and so what a reload can withdraw. */
  public enum Proof {
    PASSWORD,
    JAAS,
    CERTIFICATE
  }

  public Identity {
    groups = Set.copyOf(groups);
  }

  /** Returns the user that a client's certificate names. */
  public static Identity named(String name) {
    return new Identity(name, Set.of(), Proof.CERTIFICATE, "");
  }

  /** Compares names alone, since groups can change between two logins. Null is anonymous. */
  public static boolean isSameUser(@Nullable Identity one, @Nullable Identity other) {
    return one == null ? other == null : other != null && one.name.equals(other.name);
  }
}
