package io.spillway.ra;

import java.util.Hashtable;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import javax.naming.Context;
import javax.naming.NameNotFoundException;
import javax.naming.spi.InitialContextFactory;

/** The JNDI of these tests, which {@code jndi.properties} selects. */
public final class Names implements InitialContextFactory {
  private static final Map<String, Object> BOUND = new ConcurrentHashMap<>();

  static String newName() {
    return "java:/jms/" + UUID.randomUUID();
  }

  static String bind(String name, Object object) {
    BOUND.put(name, object);
    return name;
  }

  static String bind(Object object) {
    return bind(newName(), object);
  }

  @Override
  public Context getInitialContext(Hashtable<?, ?> environment) {
    return Container.fake(
        Context.class,
        (proxy, method, arguments) -> {
          Object bound = BOUND.get((String) arguments[0]);
          if (bound == null) {
            throw new NameNotFoundException((String) arguments[0]);
          }
          return bound;
        });
  }
}
