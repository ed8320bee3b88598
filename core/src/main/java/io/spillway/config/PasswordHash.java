package io.spillway.config;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.regex.Pattern;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.jspecify.annotations.Nullable;

/** A salted, slow hash of a password, written as {@code pbkdf2-sha256:ROUNDS:SALT:HASH}. */
public final class PasswordHash {
  private static final String PREFIX = "pbkdf2-sha256:";
  private static final Pattern FORM =
      Pattern.compile(PREFIX + "[1-9]\\d{3,6}:\\p{XDigit}{32}:\\p{XDigit}{64}");
  private static final int ROUNDS = 600_000;
  private static final int SALT_BYTES = 16;
  private static final int HASH_BITS = 256;
  private static final HexFormat HEX = HexFormat.of();

  private final String text;

  private PasswordHash(String text) {
    this.text = text;
  }

  /** Hashes a password with a new salt. */
  public static PasswordHash of(String password) {
    byte[] salt = new byte[SALT_BYTES];
    new SecureRandom().nextBytes(salt);
    String hash = HEX.formatHex(derive(password, salt, ROUNDS));
    return new PasswordHash(PREFIX + ROUNDS + ":" + HEX.formatHex(salt) + ":" + hash);
  }

  /** Reads what {@link #text} wrote; null for any other text. */
  public static @Nullable PasswordHash parse(String text) {
    return FORM.matcher(text.strip()).matches() ? new PasswordHash(text.strip()) : null;
  }

  /** A hash that was cut short in copying must not become a plain password. */
  static boolean isDamaged(String text) {
    return text.strip().startsWith(PREFIX) && parse(text) == null;
  }

  public boolean matches(String password) {
    String[] parts = text.split(":", -1);
    byte[] derived = derive(password, HEX.parseHex(parts[2]), Integer.parseInt(parts[1]));
    return MessageDigest.isEqual(HEX.parseHex(parts[3]), derived);
  }

  public String text() {
    return text;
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
