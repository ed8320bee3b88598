package io.spillway.server.cli;

import io.spillway.config.Printable;
import io.spillway.config.Settings;
import io.spillway.config.Units;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A file that holds one password, as Docker, Kubernetes and systemd hand secrets to a process.
 * Errors name the file, and never show what is in it.
 */
record SecretFile(String path) {
  private static final int MAX_BYTES = 4096;
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{file:(.*)}");

  /** Line ends, spaces of every width, and a byte order mark. */
  private static final Pattern MARGINS =
      Pattern.compile("^[\\h\\v\\uFEFF]++|(?<![\\h\\v])[\\h\\v]++\\z");

  private static final Pattern NOT_UTF_8 = Pattern.compile("[\\x00\\uFFFD]");
  private static final Pattern LINE_BREAK = Pattern.compile("\\v");
  private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cc}\\u200B\\uFEFF]");
  private static final Pattern QUOTED = Pattern.compile("[\"'\\u2018\\u201C].*[\"'\\u2019\\u201D]");

  /** Returns the file that a password's value {@code ${file:PATH}} names; null for other values. */
  static @Nullable SecretFile namedBy(String key, String value) {
    Matcher reference = REFERENCE.matcher(value.strip());
    return reference.matches() && Settings.isSecret(key)
        ? new SecretFile(reference.group(1).strip())
        : null;
  }

  /** Returns the value itself, or the password in the file that it names. */
  static String resolve(String key, String value) {
    SecretFile file = namedBy(key, value);
    return file == null ? value : file.read();
  }

  /** Returns the password. As in the file of settings, spaces around it are not part of it. */
  String read() {
    String secret = MARGINS.matcher(text()).replaceAll("");
    if (secret.isEmpty()) {
      throw refusal("is empty.");
    } else if (NOT_UTF_8.matcher(secret).find()) {
      throw refusal("is not text in UTF-8. Save it as that.");
    } else if (LINE_BREAK.matcher(secret).find()) {
      throw refusal("has more than one line. It must hold only the password.");
    } else if (INVISIBLE.matcher(secret).find()) {
      throw refusal("has an invisible character inside the password. Retype it.");
    } else if (QUOTED.matcher(secret).matches()) {
      throw refusal("has quotes around the password. Leave them out.");
    }
    return secret;
  }

  private String text() {
    byte[] bytes;
    try (InputStream in = new FileInputStream(path)) {
      bytes = in.readNBytes(MAX_BYTES + 1);
    } catch (IOException e) {
      throw new IllegalArgumentException("Cannot read the secret file " + e.getMessage() + ".", e);
    }
    if (bytes.length > MAX_BYTES) {
      throw refusal("is larger than " + Units.formatSize(MAX_BYTES) + ".");
    }
    return new String(bytes, StandardCharsets.UTF_8);
  }

  private IllegalArgumentException refusal(String fault) {
    return new IllegalArgumentException("The secret file " + Printable.quote(path) + " " + fault);
  }
}
