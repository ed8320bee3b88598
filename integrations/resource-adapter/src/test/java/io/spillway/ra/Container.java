package io.spillway.ra;

import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.ra.inbound.SpillwayActivationSpec;
import io.spillway.ra.outbound.SpillwayManagedConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.work.Work;
import jakarta.resource.spi.work.WorkManager;
import jakarta.resource.spi.work.WorkRejectedException;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * As much of an application server as the adapter needs: threads, JNDI and pools. The real ones are
 * in {@code system-tests/app-servers}.
 */
final class Container implements AutoCloseable {
  static final long WAIT_MILLIS = 120_000;

  final SpillwayResourceAdapter adapter = new SpillwayResourceAdapter();

  /** A client of the same broker, from outside the container. */
  final SpillwayConnectionFactory outside;

  final AtomicInteger workToReject = new AtomicInteger();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(task -> new Thread(task, "container"));

  Container() throws ResourceException {
    this(newUrl());
  }

  Container(String url) throws ResourceException {
    outside = new SpillwayConnectionFactory(url);
    adapter.setBrokerURL(url);
    adapter.start(context());
  }

  static String newUrl() {
    return "vm://test-" + UUID.randomUUID() + "?persistent=false&journalFileSize=1MB";
  }

  BootstrapContext context() {
    WorkManager work =
        fake(
            WorkManager.class,
            (proxy, method, arguments) -> {
              boolean waits = method.getName().equals("doWork");
              if (waits && workToReject.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
                throw new WorkRejectedException("No thread is free.");
              }
              Future<?> result = threads.submit((Work) arguments[0]);
              return waits ? result.get() : null;
            });
    return fake(BootstrapContext.class, (proxy, method, arguments) -> work);
  }

  static <T> T fake(Class<T> type, java.lang.reflect.InvocationHandler handler) {
    return type.cast(
        java.lang.reflect.Proxy.newProxyInstance(
            type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  /** Sets "name=value" properties as a container does, through the bean's setters. */
  static <T> T configure(T bean, String... properties) throws ReflectiveOperationException {
    for (String property : properties) {
      String[] parts = property.split("=", 2);
      String setter = "set" + Character.toUpperCase(parts[0].charAt(0)) + parts[0].substring(1);
      bean.getClass().getMethod(setter, String.class).invoke(bean, parts[1]);
    }
    return bean;
  }

  Pool pool(String... properties) throws Exception {
    var factory = configure(new SpillwayManagedConnectionFactory(), properties);
    factory.setResourceAdapter(adapter);
    return new Pool(factory);
  }

  SpillwayActivationSpec deploy(Bean bean, String... properties) throws Exception {
    var spec = configure(new SpillwayActivationSpec(), properties);
    spec.setResourceAdapter(adapter);
    adapter.endpointActivation(bean, spec);
    return spec;
  }

  void send(String queue, String... texts) {
    try (JMSContext jms = outside.createContext()) {
      for (String text : texts) {
        jms.createProducer().send(jms.createQueue(queue), text);
      }
    }
  }

  /** Returns the texts that are waiting in a queue, and leaves them there. */
  List<String> browse(String queue) throws JMSException {
    try (JMSContext jms = outside.createContext()) {
      List<String> texts = new ArrayList<>();
      Enumeration<?> messages = jms.createBrowser(jms.createQueue(queue)).getEnumeration();
      while (messages.hasMoreElements()) {
        texts.add(((Message) messages.nextElement()).getBody(String.class));
      }
      return texts;
    }
  }

  @Override
  public void close() {
    adapter.stop();
    outside.close();
    threads.shutdown();
  }
}
