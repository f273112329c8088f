import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.jms.*;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.*;
import org.apache.activemq.artemis.core.protocol.stomp.*;
import org.apache.activemq.artemis.core.security.Role;
import org.apache.activemq.artemis.core.server.*;
import org.apache.activemq.artemis.jms.client.*;
import org.apache.activemq.artemis.spi.core.protocol.RemotingConnection;
import org.apache.activemq.artemis.spi.core.security.ActiveMQJAASSecurityManager;
import org.apache.activemq.artemis.spi.core.security.jaas.InVMLoginModule;
import org.apache.uima.UIMAFramework;
import org.apache.uima.cas.CAS;
import org.apache.uima.cas.impl.*;
import org.apache.uima.cas.text.AnnotationFS;
import org.apache.uima.util.*;

/**
 * The Java side of PBJ: an embedded Artemis broker with a journal, and a JMS client that sends and
 * reads the way cTAKES does.
 *
 * <p>The arguments are a loopback port, a folder and a type system. Each input line is a command
 * with tabs, and is answered by a line "ok" or "error", a tab and a value in Base64.
 */
public class Bridge {
  static final AtomicBoolean cutBeforeAck = new AtomicBoolean();
  static String url;
  static Path folder;
  static CAS cas;
  static ActiveMQServer server;
  static Connection connection;
  static Session session;

  public static void main(String[] arguments) throws Exception {
    url = "tcp://127.0.0.1:" + arguments[0];
    folder = Paths.get(arguments[1]);
    XMLInputSource types = new XMLInputSource(new File(arguments[2]));
    cas =
        CasCreationUtils.createCas(
            UIMAFramework.getXMLParser().parseTypeSystemDescription(types), null, null);
    PrintStream answers = System.out;
    System.setOut(System.err);
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      String status = "ok", value;
      try {
        value = run(line.split("\t", -1));
      } catch (Exception error) {
        status = "error";
        value = error.toString();
      }
      answers.println(status + "\t" + Base64.getEncoder().encodeToString(value.getBytes(UTF_8)));
    }
    Runtime.getRuntime().halt(0);
  }

  static String run(String[] command) throws Exception {
    byte[] data = command.length > 2 ? Base64.getDecoder().decode(command[2]) : null;
    switch (command[0]) {
      case "start" -> start();
      case "stop" -> {
        connection.close();
        server.stop();
      }
      case "cut-before-ack" -> cutBeforeAck.set(true);
      case "send-text" -> send(command[1], session.createTextMessage(new String(data, UTF_8)));
      case "send-bytes" -> {
        BytesMessage message = session.createBytesMessage();
        message.writeBytes(data);
        send(command[1], message);
      }
      case "receive" -> {
        return receive(command[1]);
      }
      case "count" -> {
        return String.valueOf(server.locateQueue(command[1]).getMessageCount());
      }
      case "write" -> {
        return write(new String(data, UTF_8));
      }
      case "read" -> {
        return read(data);
      }
      default -> throw new IllegalArgumentException(command[0]);
    }
    return "";
  }

  @SuppressWarnings("deprecation")
  static void start() throws Exception {
    Configuration settings =
        new ConfigurationImpl()
            .setJournalType(JournalType.NIO)
            .setJournalDatasync(false)
            .setJournalFileSize(1 << 20)
            .setMaxDiskUsage(-1)
            .setJMXManagementEnabled(false)
            .addAcceptorConfiguration("all", url);
    settings.setBrokerInstance(folder.toFile());
    Role all = new Role("all", true, true, true, true, true, true, true, true, true, true);
    settings.putSecurityRoles("#", Set.of(all));
    settings.putSecurityRoles("Locked", Set.of());
    SecurityConfiguration users = new SecurityConfiguration();
    for (String[] user : new String[][] {{"guest", "guest"}, {"nlp", "secret"}}) {
      users.addUser(user[0], user[1]);
      users.addRole(user[0], "all");
    }
    server =
        ActiveMQServers.newActiveMQServer(
            settings, null, new ActiveMQJAASSecurityManager(InVMLoginModule.class.getName(), users));
    server.start();
    server.getRemotingService().addIncomingInterceptor(new Cutter());
    connection = new ActiveMQConnectionFactory(url).createConnection("guest", "guest");
    session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    connection.start();
  }

  /** Drops the worker's connection once, after its reply and before its acknowledgement. */
  static class Cutter implements StompFrameInterceptor {
    @Override
    public boolean intercept(StompFrame frame, RemotingConnection worker) {
      if (!frame.getCommand().equals("ACK") || !cutBeforeAck.getAndSet(false)) return true;
      worker.getTransportConnection().forceClose();
      return false;
    }
  }

  static void send(String queue, Message message) throws JMSException {
    try (MessageProducer producer = session.createProducer(new ActiveMQQueue(queue))) {
      producer.send(message);
    }
  }

  /** Decodes in pieces of 1,024 bytes, as cTAKES does. */
  static String receive(String queue) throws JMSException {
    try (MessageConsumer consumer = session.createConsumer(new ActiveMQQueue(queue))) {
      BytesMessage message = (BytesMessage) Objects.requireNonNull(consumer.receive(60_000));
      StringBuilder text = new StringBuilder();
      byte[] piece = new byte[1024];
      for (int size; (size = message.readBytes(piece)) > 0; ) {
        text.append(new String(piece, 0, size, UTF_8));
      }
      return text.toString();
    }
  }

  /** A note as XMI. */
  static String write(String text) throws Exception {
    cas.reset();
    cas.setDocumentText(text);
    ByteArrayOutputStream xmi = new ByteArrayOutputStream();
    XmiCasSerializer.serialize(cas, xmi);
    return xmi.toString(UTF_8);
  }

  /** Loads XMI strictly. Gives the text and those of the Sentences, with NUL between them. */
  static String read(byte[] xmi) throws Exception {
    cas.reset();
    XmiCasDeserializer.deserialize(new ByteArrayInputStream(xmi), cas);
    List<String> texts = new ArrayList<>(List.of(cas.getDocumentText()));
    for (AnnotationFS each : cas.getAnnotationIndex()) {
      if (each.getType().getShortName().equals("Sentence")) texts.add(each.getCoveredText());
    }
    return String.join("\0", texts);
  }
}
