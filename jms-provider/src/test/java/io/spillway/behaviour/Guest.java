package io.spillway.behaviour;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** An application that a test loads in a class loader of its own, as a container would. */
public final class Guest implements Callable<Integer> {
  private final String url;

  /** A body whose class exists once in each loader. */
  public record Parcel(String label) implements Serializable {}

  public Guest(String url) {
    this.url = url;
  }

  /** Returns a loader that shares nothing with this one but the JDK. */
  static URLClassLoader newLoader() throws IOException {
    List<URL> urls = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      urls.add(Path.of(entry).toUri().toURL());
    }
    return new URLClassLoader(urls.toArray(new URL[0]), ClassLoader.getPlatformClassLoader());
  }

  /** Uses each kind of thread that the provider has, and returns how many replies came. */
  @Override
  public Integer call() throws JMSException, InterruptedException {
    try (var factory = new SpillwayConnectionFactory(url);
        Connection connection = factory.createConnection()) {
      Session session = connection.createSession();
      Queue queue = session.createQueue("q");
      MessageProducer producer = session.createProducer(queue);
      producer.send(session.createObjectMessage("persistent"));
      producer.send(session.createMessage(), DeliveryMode.NON_PERSISTENT, 4, 0);
      producer.send(session.createMessage(), new Ignoring());
      var awaited = new CountDownLatch(3);
      connection
          .createSession()
          .createConsumer(queue, "JMSPriority = 4")
          .setMessageListener(message -> awaited.countDown());
      connection.start();
      awaited.await(2, TimeUnit.MINUTES);
      return 3 - (int) awaited.getCount();
    }
  }

  private static final class Ignoring implements CompletionListener {
    @Override
    public void onCompletion(Message message) {}

    @Override
    public void onException(Message message, Exception exception) {}
  }
}
