package io.spillway.message;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;

/** A digest of a text, from which the text cannot be worked out. */
public final class Fingerprint {
  private static final int BYTES = 16;

  private Fingerprint() {}

  public static byte[] of(String text) {
    try {
      return Arrays.copyOf(MessageDigest.getInstance("SHA-256").digest(Text.encode(text)), BYTES);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java platform has SHA-256", e);
    }
  }

  public static String hexOf(String text) {
    return HexFormat.of().formatHex(of(text));
  }
}
