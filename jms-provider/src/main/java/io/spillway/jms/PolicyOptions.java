package io.spillway.jms;

import io.spillway.config.Settings;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The values that were set on one policy bean, as the URL options of the same names. Each is passed
 * on at once to whatever uses the policy. Guarded by its monitor, which is taken before an owner's.
 */
final class PolicyOptions {
  private final String prefix;

  /** In the order of setting, since a later option may replace part of an earlier one. */
  private final Map<String, String> given = new LinkedHashMap<>();

  /** Weak, since a policy in a constant outlives the factories and connections that use it. */
  private final Set<PolicyOwner> owners = Collections.newSetFromMap(new WeakHashMap<>());

  PolicyOptions(String prefix) {
    this.prefix = prefix;
  }

  synchronized void set(String name, Object value) {
    String key = prefix + name;
    String text = value.toString();
    Settings.none().with(key, text); // Logs or refuses, even if nothing uses the policy yet.
    owners.forEach(PolicyOwner::checkChangeable);
    owners.forEach(owner -> owner.set(key, text));
    given.remove(key);
    given.put(key, text);
  }

  /** Returns the value that was set last under any of these names, or null. */
  synchronized @Nullable String lastGiven(String... names) {
    Set<String> wanted = Set.of(names);
    String last = null;
    for (Map.Entry<String, String> option : given.entrySet()) {
      if (wanted.contains(option.getKey().substring(prefix.length()))) {
        last = option.getValue();
      }
    }
    return last;
  }

  /** Returns a setting of the policy's only owner, which may have it from its URL, or null. */
  synchronized @Nullable String ownersSetting(String key) {
    var all = Set.copyOf(owners);
    return all.size() == 1 ? all.iterator().next().settings().asMap().get(key) : null;
  }

  /** Returns an option's value in force, or a default if nobody has set it. */
  synchronized String get(String name, String byDefault) {
    String inForce = ownersSetting(prefix + name);
    return inForce != null ? inForce : given.getOrDefault(prefix + name, byDefault);
  }

  synchronized void attach(PolicyOwner owner) {
    given.forEach(owner::set);
    owners.add(owner);
  }

  synchronized void detach(PolicyOwner owner) {
    given.keySet().forEach(key -> owner.set(key, null));
    owners.remove(owner);
  }
}
