package io.spillway.jms;

import java.net.URL;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a class path that has both spillway-jms and spillway-jms-javax. Their classes have the
 * same names, so which API works would depend on the order of the jars.
 */
final class SingleBuild {
  private static final @Nullable URL ORIGINAL = find("spillway-jms");
  private static final @Nullable URL JAVAX = find("spillway-jms-javax");

  private SingleBuild() {}

  static void check() {
    if (ORIGINAL != null && JAVAX != null) {
      throw new IllegalStateException(
          "Both spillway-jms and spillway-jms-javax are on the class path, and one hides the other."
              + " Remove the one whose API the application does not import. Found %s and %s."
                  .formatted(ORIGINAL, JAVAX));
    }
  }

  private static @Nullable URL find(String artifact) {
    ClassLoader loader = SingleBuild.class.getClassLoader();
    String file = "META-INF/maven/io.spillway/" + artifact + "/pom.properties";
    return loader == null ? null : loader.getResource(file);
  }
}
