package io.spillway.shop;

import jakarta.annotation.Resource;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** {@code POST /orders?item=tea} places an order, and {@code POST /invoices} takes an invoice. */
@WebServlet({"/orders", "/invoices"})
@SuppressWarnings("NullAway.Init") // The container injects the fields.
public class Counter extends HttpServlet {
  private static final long serialVersionUID = 1L;
  private static final long WAIT_MILLIS = 2000;

  @Resource(lookup = "jms/spillway")
  private transient ConnectionFactory factory;

  @Resource(lookup = "jms/orders")
  private transient Queue orders;

  @Resource(lookup = "jms/invoices")
  private transient Queue invoices;

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    response.setContentType("text/plain; charset=UTF-8");
    String item = request.getParameter("item");
    if (request.getServletPath().equals("/invoices")) {
      try (JMSContext jms = factory.createContext()) {
        String invoice = jms.createConsumer(invoices).receiveBody(String.class, WAIT_MILLIS);
        response.getWriter().println(invoice == null ? "No invoice" : invoice);
      }
    } else if (item == null) {
      response.sendError(HttpServletResponse.SC_BAD_REQUEST, "Say what to order, as in ?item=tea");
    } else {
      try (JMSContext jms = factory.createContext()) {
        jms.createProducer().send(orders, item);
      }
      response.getWriter().println("Ordered " + item);
    }
  }
}
