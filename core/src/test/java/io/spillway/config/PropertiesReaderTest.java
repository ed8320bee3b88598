package io.spillway.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.IOException;
import java.io.StringReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class PropertiesReaderTest {
  static Stream<Arguments> clearLines() {
    return Stream.of(
        arguments("k = C:\\\\Shop data\\\\", "C:\\Shop data\\"),
        arguments("k=hash\\:600000\\:ab", "hash:600000:ab"),
        arguments("k: a=b", "a=b"),
        arguments("k tcp://a:1?b=c", "tcp://a:1?b=c"),
        arguments("\uFEFF\u00A0k\u00A0=\u00A0v\u00A0\t", "v"),
        arguments("k = caf\\u00e9", "café"),
        arguments("k=>", ">"),
        arguments("k = #", "#"),
        arguments("k = a.#, #", "a.#, #"),
        arguments("k = pa#ss \\# \\${x}", "pa#ss # ${x}"),
        arguments("k = \\\"quoted\"", "\"quoted\""),
        arguments("k = \\ a \\; b", " a ; b"),
        arguments("k =", ""),
        arguments("# C:\\data\\\nk = v", "v"),
        arguments("k = a, \\\r\n   b,\\\rc", "a, b,c"),
        arguments("k = (tcp://a,\\\n tcp://b)?\\\n x=1\\\n &y=2", "(tcp://a,tcp://b)?x=1&y=2"),
        arguments("k = v\nk=v", "v"));
  }

  @ParameterizedTest
  @MethodSource("clearLines")
  void aClearLineIsReadAsMeant(String text, String value) {
    assertThat(asMap(PropertiesReader.read(text))).isEqualTo(Map.of("k", value));
  }

  static Stream<Arguments> ambiguousLines() {
    return Stream.of(
        arguments("k = C:\\hunter2\\\nusers.shop = hunter2", "ends in a backslash"),
        arguments("k = hunter2,\\\n  users.shop = hunter2", "ends in a backslash"),
        arguments("k = hunter2\\\nport 1", "ends in a backslash"),
        arguments("k = hunter2,\\ \n  b", "ends in a backslash"),
        arguments("k = hunter2\\", "ends in a backslash"),
        arguments("k = C:\\Shop hunter2", "single backslash"),
        arguments("k = C:\\users\\hunter2", "single backslash"),
        arguments("k = C:\\temp", "single backslash"),
        arguments("users.SHOP\\bob = hunter2", "single backslash"),
        arguments("k = C:\\#hunter2", "single backslash"),
        arguments("k = hunter2\\$x", "single backslash"),
        arguments("k = hunter2\\'x", "single backslash"),
        arguments("k = hunter2\\ x", "single backslash"),
        arguments("first = hunter2", "another value on line 1"),
        arguments("k = \"hunter2\"", "in quotes"),
        arguments("k = \u2018hunter2\u2019", "in quotes"),
        arguments("k = hunter2 # note", "comment"),
        arguments("k = hunter2\t#note", "comment"),
        arguments("k = hunter2 ; note", "comment"),
        arguments("k = # hunter2", "comment"),
        arguments("; hunter2", "must start with '#'"),
        arguments("k = ${hunter2}", "variable"),
        arguments("k = hunter2 port = 1", "two settings"),
        arguments("k == hunter2", "one '='"),
        arguments("k => hunter2", "one '='"),
        arguments("hunter2", "no '='"),
        arguments("users.john smith = hunter2", "first word"),
        arguments("users.shop:bob=hunter2", "colon"),
        arguments("export k=hunter2", "shell script"),
        arguments("[hunter2]", "sections"),
        arguments("k = hunter2\u00A0x", "U+00A0"),
        arguments("k\0 \0=\0", "UTF-16"),
        arguments("# note\u2028users.shop = hunter2", "line break"));
  }

  @ParameterizedTest
  @MethodSource("ambiguousLines")
  void anAmbiguousLineIsRefusedByNumberAndCauseWithoutItsValue(String text, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PropertiesReader.read("first = 1\r\n\r" + text))
        .withMessageStartingWith("Line 3: ")
        .withMessageContaining(cause)
        .withMessageNotContaining("hunter2");
  }

  @Test
  void valuesOfOtherSoftwareAreNotChecked() {
    assertThat(PropertiesReader.read("theirs = \"a\\tb\"\nours = a,\\\n b", "ours"::equals))
        .containsExactly(new PropertiesReader.Entry(2, 3, "ours", "a,b"));
  }

  @Test
  void whateverIsAcceptedMeansWhatItDoesToTheJdk() throws IOException {
    String[] parts = {
      "a", "b", "a=", "\nb = ", "\nc:", "=", ":", " ", "\\", "\\\\", ",", "&", "#", "\n", "\r",
      ",\\\n", "\\u0041", "\""
    };
    var random = new Random(1);
    int accepted = 0;
    for (int round = 0; round < 5_000; round++) {
      var text = new StringBuilder("k");
      random.ints(random.nextInt(8), 0, parts.length).forEach(part -> text.append(parts[part]));
      Map<String, String> ours;
      try {
        ours = asMap(PropertiesReader.read(text.toString()));
      } catch (IllegalArgumentException e) {
        assertThat(e).hasMessageStartingWith("Line ");
        continue;
      }
      accepted++;
      var jdk = new Properties();
      jdk.load(new StringReader(text.toString()));
      jdk.replaceAll((key, value) -> value.toString().stripTrailing());
      assertThat(ours).as(Printable.escape(text.toString())).isEqualTo(jdk);
    }
    assertThat(accepted).isGreaterThan(200);
  }

  private static Map<String, String> asMap(List<PropertiesReader.Entry> entries) {
    Map<String, String> map = new HashMap<>();
    entries.forEach(entry -> map.put(entry.key(), entry.value()));
    return map;
  }
}
