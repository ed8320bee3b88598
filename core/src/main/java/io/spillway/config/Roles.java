package io.spillway.config;

import static java.util.stream.Collectors.toUnmodifiableSet;

import java.util.List;
import java.util.Set;

/** The roles that one {@code rights.NAME.roles} gives. */
record Roles(List<String> names) {
  /** Returns the roles that exist, which are those with a {@code roles.} key. */
  static Set<String> declaredIn(Settings given) {
    return given.assignments().stream()
        .filter(Roles::declaresOne)
        .map(each -> each.key().qualifier())
        .collect(toUnmodifiableSet());
  }

  static boolean declaresOne(Assignment assignment) {
    return assignment.key().text().startsWith(SettingKey.ROLES);
  }

  static void checkName(SettingKey declaration) {
    if (declaration.qualifier().equals(Rights.EVERYBODY)) {
      throw new IllegalArgumentException(
          "Setting %s names no role. Give everybody a right with rights.* instead."
              .formatted(Printable.quote(declaration.text())));
    }
  }

  void checkAllExist(SettingKey key, Set<String> declared) {
    for (String name : names) {
      if (!declared.contains(name)) {
        String advice =
            Spelling.nearest(name, declared.stream().sorted())
                .map(near -> "The nearest one is " + Printable.quote(near) + ".")
                .orElse("Give it a right with roles.NAME.send, .consume, .view or .manage.");
        throw new IllegalArgumentException(
            "Setting %s gives the role %s, which does not exist. %s"
                .formatted(Printable.quote(key.text()), Printable.quote(name), advice));
      }
    }
  }
}
