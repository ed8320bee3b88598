package io.spillway.jndi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Pattern;
import javax.naming.ConfigurationException;

/** Turns a JNDI environment into clean text, however its file was saved. */
final class Entries {
  /** A byte order mark, and the same as the JDK reads it from a file, taking it for Latin-1. */
  private static final List<String> BYTE_ORDER_MARKS = List.of("\uFEFF", "\u00EF\u00BB\u00BF");

  private static final Pattern OUTER_SPACES =
      Pattern.compile("^[\\h\\v]++|(?<![\\h\\v])[\\h\\v]++$");

  private Entries() {}

  /** Returns them sorted, so that of several mistakes the same one is always reported. */
  static NavigableMap<String, String> of(Hashtable<?, ?> environment)
      throws ConfigurationException {
    NavigableMap<String, String> entries = new TreeMap<>();
    if (environment instanceof Properties properties) {
      // These include its defaults, which its entries leave out.
      for (String key : properties.stringPropertyNames()) {
        add(entries, key, properties.getProperty(key));
      }
    }
    for (Map.Entry<?, ?> entry : environment.entrySet()) {
      add(entries, entry.getKey(), entry.getValue());
    }
    return entries;
  }

  private static void add(Map<String, String> entries, Object rawKey, Object rawValue)
      throws ConfigurationException {
    String key = rawKey.toString();
    for (String mark : BYTE_ORDER_MARKS) {
      key = key.startsWith(mark) ? key.substring(mark.length()) : key;
    }
    String value = rawValue instanceof char[] chars ? new String(chars) : rawValue.toString();
    boolean ours = JndiKeys.isOurs(key);
    // Some applications hand over all of System.getProperties().
    boolean isSystemProperty = !key.isEmpty() && System.getProperty(key) != null;
    if (ours && !isSystemProperty && isUtf8ReadAsLatin1(key + value)) {
      throw AdministeredObjects.invalid(
          key,
          "It was saved as UTF-8, but properties files are read as Latin-1."
              + " Write each character outside ASCII as \\uXXXX.");
    }
    key = trim(key);
    // Behind a byte order mark, a comment or a blank line is taken for a key.
    boolean isComment = key.isEmpty() || key.startsWith("#") || key.startsWith("!");
    if (!isComment && (ours || !isSystemProperty)) {
      entries.put(key, trim(value));
    }
  }

  private static String trim(String text) {
    return OUTER_SPACES.matcher(text).replaceAll("");
  }

  private static boolean isUtf8ReadAsLatin1(String text) {
    String reread = new String(text.getBytes(ISO_8859_1), UTF_8);
    return !reread.equals(text) && new String(reread.getBytes(UTF_8), ISO_8859_1).equals(text);
  }
}
