package io.spillway.selector;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The switches that ActiveMQ's users put before a selector.
 *
 * @param convertsStrings a string that is compared with a number or a boolean is read as one
 * @param hyphens a hyphen is part of an identifier, and so a minus needs a space before it
 * @param length where the selector itself starts
 */
record Prefixes(boolean convertsStrings, boolean hyphens, int length) {
  private static final Pattern SWITCH =
      Pattern.compile("\\G(no_)?(convert_string_expressions|hyphenated_props):");

  static Prefixes of(String selector) {
    var found = new Prefixes(false, false, 0);
    for (Matcher next = SWITCH.matcher(selector); next.find(); ) {
      boolean on = next.group(1) == null;
      found =
          next.group(2).equals("hyphenated_props")
              ? new Prefixes(found.convertsStrings, on, next.end())
              : new Prefixes(on, found.hyphens, next.end());
    }
    return found;
  }
}
