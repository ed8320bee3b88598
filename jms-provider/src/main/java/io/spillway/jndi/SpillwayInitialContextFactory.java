package io.spillway.jndi;

import java.util.Hashtable;
import java.util.Properties;
import javax.naming.Context;
import javax.naming.NamingException;
import javax.naming.spi.InitialContextFactory;
import org.jspecify.annotations.Nullable;

/**
 * Makes a read-only context from its environment, which usually comes from {@code jndi.properties}:
 *
 * <pre>
 * java.naming.factory.initial = io.spillway.jndi.SpillwayInitialContextFactory
 * java.naming.provider.url = vm://shop?dataDir=data
 * connectionFactory.audit = vm://shop?clientId=audit
 * queue.jms/orders = orders
 * topic.prices = prices
 * memoryLimit = 64MB
 * </pre>
 *
 * <p>Making a context starts no broker, and closing one leaves its factories working.
 */
@SuppressWarnings("exports") // Users need no JSpecify module to compile against @Nullable.
public final class SpillwayInitialContextFactory implements InitialContextFactory {
  public SpillwayInitialContextFactory() {}

  /**
   * Checks the whole environment, and binds what it names.
   *
   * @throws javax.naming.ConfigurationException naming the key of a bad URL or setting
   */
  @Override
  public Context getInitialContext(@Nullable Hashtable<?, ?> environment) throws NamingException {
    Hashtable<?, ?> given = environment == null ? new Properties() : environment;
    JndiFiles.checkFilesOf(given);
    return new ReadOnlyContext(new Namespace(EnvironmentReader.bindingsIn(given)), "", given);
  }
}
