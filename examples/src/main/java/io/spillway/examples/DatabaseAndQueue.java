package io.spillway.examples;

import com.arjuna.ats.arjuna.common.arjPropertyManager;
import jakarta.jms.JMSConsumer;
import jakarta.jms.Queue;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XAJMSContext;
import jakarta.transaction.TransactionManager;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import javax.naming.InitialContext;
import javax.sql.XAConnection;
import org.h2.jdbcx.JdbcDataSource;

/**
 * Writes a row and sends a message in one XA transaction, so that both happen or neither does.
 * Narayana is the transaction manager and H2 the database.
 */
@SuppressWarnings("BanJNDI") // The names are fixed, and come from the local jndi.properties.
public final class DatabaseAndQueue {
  private DatabaseAndQueue() {}

  public static void main(String[] args) throws Exception {
    var jndi = new InitialContext();
    var factory = (XAConnectionFactory) jndi.lookup("ConnectionFactory");
    var shipments = (Queue) jndi.lookup("Shipments");
    TransactionManager manager = transactionManager();
    var source = new JdbcDataSource();
    source.setURL("jdbc:h2:./spillway-data/shop");

    XAConnection database = source.getXAConnection();
    try (XAJMSContext jms = factory.createXAContext();
        Connection sql = database.getConnection();
        Statement statement = sql.createStatement()) {
      statement.execute("drop table if exists orders; create table orders (item varchar)");

      for (String item : List.of("tea", "unicorn")) {
        manager.begin();
        manager.getTransaction().enlistResource(database.getXAResource());
        manager.getTransaction().enlistResource(jms.getXAResource());
        insert(sql, item);
        jms.createProducer().send(shipments, item);
        if (item.equals("unicorn")) {
          manager.rollback(); // Out of stock.
        } else {
          manager.commit();
        }
      }

      try (ResultSet rows = statement.executeQuery("select item from orders")) {
        while (rows.next()) {
          System.out.println("In the database: " + rows.getString(1));
        }
      }
      JMSConsumer consumer = jms.createConsumer(shipments);
      for (String item = consumer.receiveBodyNoWait(String.class);
          item != null;
          item = consumer.receiveBodyNoWait(String.class)) {
        System.out.println("On the queue: " + item);
      }
    } finally {
      database.close();
    }
  }

  private static void insert(Connection sql, String item) throws SQLException {
    try (PreparedStatement insert = sql.prepareStatement("insert into orders values (?)")) {
      insert.setString(1, item);
      insert.executeUpdate();
    }
  }

  private static TransactionManager transactionManager() {
    System.setProperty("org.jboss.logging.provider", "slf4j");
    System.setProperty("ObjectStoreEnvironmentBean.objectStoreDir", "spillway-data/transactions");
    System.setProperty("CoreEnvironmentBean.nodeIdentifier", "shop");
    arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
    return com.arjuna.ats.jta.TransactionManager.transactionManager();
  }
}
