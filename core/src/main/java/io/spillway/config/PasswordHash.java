package io.spillway.config;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.jspecify.annotations.Nullable;

/** A salted, slow hash of a password, written as {@code pbkdf2-sha256:ROUNDS:SALT:HASH}. */
public final class PasswordHash {
  private static final String PREFIX = "pbkdf2-sha256:";
  private static final Pattern FORM =
      Pattern.compile(PREFIX + "([1-9]\\d{3,6}):((?:\\p{XDigit}{2}){16}):((?:\\p{XDigit}{2}){32})");
  private static final int ROUNDS = 600_000;
  private static final int SALT_BYTES = 16;
  private static final int HASH_BITS = 256;

  private final int rounds;
  private final byte[] salt;
  private final byte[] hash;

  private PasswordHash(int rounds, byte[] salt, byte[] hash) {
    this.rounds = rounds;
    this.salt = salt;
    this.hash = hash;
  }

  /** Hashes a password with a new salt. */
  public static PasswordHash of(String password) {
    byte[] salt = new byte[SALT_BYTES];
    new SecureRandom().nextBytes(salt);
    return new PasswordHash(ROUNDS, salt, derive(password, salt, ROUNDS));
  }

  /** Reads what {@link #text} wrote; null for any other text. */
  public static @Nullable PasswordHash parse(String text) {
    Matcher parts = FORM.matcher(text.strip());
    return parts.matches()
        ? new PasswordHash(
            Integer.parseInt(parts.group(1)),
            HexFormat.of().parseHex(parts.group(2)),
            HexFormat.of().parseHex(parts.group(3)))
        : null;
  }

  /** A hash that was cut short in copying must not become a plain password. */
  static boolean isDamaged(String text) {
    return text.strip().startsWith(PREFIX) && parse(text) == null;
  }

  public boolean matches(String password) {
    return MessageDigest.isEqual(hash, derive(password, salt, rounds));
  }

  public String text() {
    HexFormat hex = HexFormat.of();
    return PREFIX + rounds + ":" + hex.formatHex(salt) + ":" + hex.formatHex(hash);
  }

  private static byte[] derive(String password, byte[] salt, int rounds) {
    try {
      return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
          .generateSecret(new PBEKeySpec(password.toCharArray(), salt, rounds, HASH_BITS))
          .getEncoded();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This Java platform lacks PBKDF2WithHmacSHA256", e);
    }
  }
}
