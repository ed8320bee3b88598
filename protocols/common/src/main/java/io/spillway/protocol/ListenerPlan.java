package io.spillway.protocol;

import io.spillway.config.BrokerSettings;
import io.spillway.config.ListenerSettings;
import io.spillway.config.PortSettings;
import io.spillway.config.Setting;
import java.util.ArrayList;
import java.util.List;

/** A listener's settings, checked, with a plan for each of its ports. The main one is first. */
public record ListenerPlan(ListenerSettings settings, List<PortPlan> ports) {
  /** Throws {@link IllegalArgumentException} for what cannot work or would not be safe. */
  public static ListenerPlan of(ListenerSettings settings, BrokerSettings broker) {
    List<PortPlan> ports = new ArrayList<>();
    for (PortSettings each : settings.ports()) {
      PortPlan port = PortPlan.of(each, !broker.allowAnonymous() || settings.allowInsecure());
      for (PortPlan earlier : ports) {
        if (port.collidesWith(earlier)) {
          throw new IllegalArgumentException(
              "Settings '%s' and '%s' are both %d. Give each listener a port of its own."
                  .formatted(
                      earlier.settings().keyOf(Setting.PORT),
                      each.keyOf(Setting.PORT),
                      each.port()));
        }
      }
      ports.add(port);
    }
    return new ListenerPlan(settings, List.copyOf(ports));
  }

  /** Returns this plan, or throws if it would not be safe for a broker with other settings. */
  public ListenerPlan checkedFor(BrokerSettings broker) {
    if (broker.allowAnonymous() && !settings.allowInsecure()) {
      ports.forEach(port -> PortPlan.checkIsGuarded(port.settings(), port.address()));
    }
    return this;
  }

  public PortPlan main() {
    return ports.get(0);
  }
}
