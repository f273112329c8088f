import java.io.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import org.apache.uima.UIMAFramework;
import org.apache.uima.analysis_engine.AnalysisEngine;
import org.apache.uima.cas.*;
import org.apache.uima.cas.impl.XmiCasDeserializer;
import org.apache.uima.collection.*;
import org.apache.uima.collection.impl.metadata.cpe.CpeDescriptorFactory;
import org.apache.uima.collection.metadata.*;
import org.apache.uima.util.*;

/**
 * Calls the service through UIMA's own client, from the descriptor that is the one argument.
 *
 * <p>Each input line is a command with tabs. Each output line is a JSON list of strings, or a JSON
 * string with the error.
 */
public class Client {
  static AnalysisEngine engine;

  public static void main(String[] arguments) throws Exception {
    engine =
        UIMAFramework.produceAnalysisEngine(
            UIMAFramework.getXMLParser().parseResourceSpecifier(new XMLInputSource(arguments[0])));
    PrintStream answers = System.out;
    System.setOut(System.err);
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = input.readLine()) != null; ) {
      try {
        List<String> found = run(line.split("\t"), arguments[0]);
        answers.println(found.stream().map(Client::quote).toList());
      } catch (Exception error) {
        Throwable cause = error;
        while (cause.getCause() != null) cause = cause.getCause();
        answers.println(quote(cause.toString()));
      }
    }
  }

  static List<String> run(String[] command, String descriptor) throws Exception {
    if (command[0].equals("cpe")) return runCpe(descriptor, command);
    CAS cas = command[0].equals("strings") ? oddStrings() : load(command[1], command[2]);
    if (!command[0].equals("load")) {
      engine.process(cas);
      engine.batchProcessComplete();
      engine.collectionProcessComplete();
    }
    return dump(cas);
  }

  /** The CAS has the types of the file and those that the service declares. */
  static CAS load(String xmi, String types) throws Exception {
    CAS cas =
        CasCreationUtils.createCas(
            Arrays.asList(
                engine.getProcessingResourceMetaData(),
                UIMAFramework.getXMLParser().parseTypeSystemDescription(new XMLInputSource(types))));
    try (InputStream file = Files.newInputStream(Paths.get(xmi))) {
      XmiCasDeserializer.deserialize(file, cas);
    }
    return cas;
  }

  /** What no XMI file can hold. */
  static CAS oddStrings() throws Exception {
    CAS cas = engine.newCAS();
    cas.setDocumentText("A half \ud83d here.\fA whole \ud83d\ude00 there.");
    cas.setDocumentLanguage("nul\0 ff\f \udc00 \uffff \ufdd00041");
    StringArrayFS array = cas.createStringArrayFS(2);
    array.set(0, " \0\r\n\ud83d\ude00 ");
    array.set(1, " ");
    Type listType = cas.getTypeSystem().getType(CAS.TYPE_NAME_NON_EMPTY_FS_LIST);
    FeatureStructure list = cas.createFS(listType);
    list.setFeatureValue(listType.getFeatureByBaseName("head"), array);
    cas.addFsToIndexes(list);
    return cas;
  }

  /** Every indexed structure with all that it refers to, without ids, sorted. */
  static List<String> dump(CAS cas) {
    List<String> lines = new ArrayList<>();
    for (Iterator<CAS> views = cas.getViewIterator(); views.hasNext(); ) {
      CAS view = views.next();
      lines.add(view.getViewName() + " text " + view.getDocumentText());
      Type top = view.getTypeSystem().getTopType();
      Iterator<FeatureStructure> all = view.getIndexRepository().getAllIndexedFS(top);
      while (all.hasNext()) lines.add(view.getViewName() + " " + describe(all.next(), 3));
    }
    Collections.sort(lines);
    return lines;
  }

  static String describe(FeatureStructure each, int depth) {
    if (each == null) return "null";
    if (each instanceof SofaFS sofa) return sofa.getSofaID();
    List<String> values = new ArrayList<>();
    if (depth == 0) return each.getType().getShortName();
    if (each instanceof ArrayFS array) {
      for (int i = 0; i < array.size(); i++) values.add(describe(array.get(i), depth - 1));
      return values.toString();
    }
    if (each instanceof CommonArrayFS array) return Arrays.toString(array.toStringArray());
    for (Feature feature : each.getType().getFeatures()) {
      String value =
          feature.getRange().isPrimitive()
              ? each.getFeatureValueAsString(feature)
              : describe(each.getFeatureValue(feature), depth - 1);
      values.add(feature.getShortName() + "=" + value);
    }
    return each.getType().getShortName() + values;
  }

  /** Reads the texts that follow the command, and takes the descriptor as its one processor. */
  static List<String> runCpe(String descriptor, String[] command) throws Exception {
    Reader.texts.addAll(Arrays.asList(command).subList(1, command.length));
    Path reader = Paths.get(descriptor).resolveSibling("Reader.xml");
    CollectionReaderDescription about =
        UIMAFramework.getResourceSpecifierFactory().createCollectionReaderDescription();
    about.setFrameworkImplementation("org.apache.uima.java");
    about.setImplementationName(Reader.class.getName());
    about.getMetaData().setName("Reader");
    try (OutputStream file = Files.newOutputStream(reader)) {
      about.toXML(file);
    }
    CpeDescription description = CpeDescriptorFactory.produceDescriptor();
    description.addCollectionReader(reader.toString());
    CpeIntegratedCasProcessor processor = CpeDescriptorFactory.produceCasProcessor("Sentences");
    processor.setDescriptor(descriptor);
    description.addCasProcessor(processor);
    description.setProcessingUnitThreadCount(3);
    description.getCpeCasProcessors().setPoolSize(4);
    CollectionProcessingEngine cpe = UIMAFramework.produceCollectionProcessingEngine(description);
    Listener listener = new Listener();
    cpe.addStatusCallbackListener(listener);
    cpe.process();
    listener.done.await();
    return listener.lines;
  }

  public static class Reader extends CollectionReader_ImplBase {
    static final Queue<String> texts = new ConcurrentLinkedQueue<>();

    public boolean hasNext() {
      return !texts.isEmpty();
    }

    public void getNext(CAS cas) {
      cas.setDocumentText(texts.remove());
    }

    public Progress[] getProgress() {
      return new Progress[0];
    }

    public void close() {}
  }

  static class Listener implements StatusCallbackListener {
    final List<String> lines = new CopyOnWriteArrayList<>();
    final CountDownLatch done = new CountDownLatch(1);

    public void entityProcessComplete(CAS cas, EntityProcessStatus status) {
      lines.add(String.join("\n", dump(cas)));
    }

    public void collectionProcessComplete() {
      done.countDown();
    }

    public void aborted() {
      done.countDown();
    }

    public void initializationComplete() {}

    public void batchProcessComplete() {}

    public void paused() {}

    public void resumed() {}
  }

  static String quote(String text) {
    StringBuilder json = new StringBuilder("\"");
    text.chars().forEach(unit -> json.append(String.format("\\u%04x", unit)));
    return json.append('"').toString();
  }
}
