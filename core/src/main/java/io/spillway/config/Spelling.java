package io.spillway.config;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Tells a misspelt key of ours from a key that belongs to other software. */
public final class Spelling {
  /** Whatever starts with one of these is meant for a JMS provider. */
  private static final List<String> OUR_PREFIXES =
      List.of(
          "spillway.",
          "user.",
          "users.",
          "rights.",
          "roles.",
          "forward.",
          "iomanager.",
          "redeliverypolicy.",
          "prefetchpolicy.");

  private Spelling() {}

  /** Tells whether a key that is no setting was probably meant as one that matters. */
  public static boolean resemblesSetting(String key) {
    String bare = ActiveMqOptions.withoutPrefix(key);
    String lower = bare.toLowerCase(Locale.ROOT);
    if (OUR_PREFIXES.stream().anyMatch(lower::startsWith)) {
      return true;
    }
    int firstDot = bare.indexOf('.');
    if (firstDot > 0 && isNear(bare.substring(0, firstDot), "destination")) {
      String last = bare.substring(bare.lastIndexOf('.') + 1);
      return Arrays.stream(Setting.values())
          .anyMatch(each -> each.scope().isBrokers() && isNear(last, each.key()));
    }
    return knownKeys().anyMatch(known -> isNear(bare, known));
  }

  /** The keys that can change what a client does. */
  static Stream<String> knownKeys() {
    Stream<String> settings =
        Arrays.stream(Setting.values())
            .filter(setting -> !setting.scope().isServers())
            .map(Setting::key);
    return Stream.of(settings, Stream.of("userName"), ActiveMqOptions.keysThatMatter())
        .flatMap(keys -> keys);
  }

  /** Tells whether two words differ only in case, punctuation and a letter or two. */
  public static boolean isNear(String word, String known) {
    String from = letters(word);
    String to = letters(known);
    int allowed = Math.min(2, to.length() / 4);
    return Math.abs(from.length() - to.length()) <= allowed && editDistance(from, to) <= allowed;
  }

  /** The known word that another is a misspelling of, if there is one. */
  public static Optional<String> nearest(String word, Stream<String> known) {
    return known
        .filter(each -> isNear(word, each))
        .min(Comparator.comparingInt(each -> editDistance(word, each)));
  }

  private static String letters(String word) {
    var letters = new StringBuilder();
    word.codePoints().filter(Character::isLetterOrDigit).forEach(letters::appendCodePoint);
    return letters.toString().toLowerCase(Locale.ROOT);
  }

  static int editDistance(String from, String to) {
    int[] row = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 0; i < from.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 1; j < row.length; j++) {
        int replace = diagonal + (from.charAt(i) == to.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
