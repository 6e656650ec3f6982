package mqsc_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/mqesim/mqesim/topologies/mqsc"
)

func records(lines ...string) (text string) {
	for i, line := range lines {
		text += fmt.Sprintf("%-72s%08d\n", line, 10000*(i+1))
	}
	return text
}

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

const plain = "DEFINE QLOCAL(ORDERS.IN) MAXDEPTH(70) DEFPSIST(YES)\n"

var _ = DescribeTable("one command means the same",
	func(script string) {
		Expect(unplaced(sound(script).own())).To(Equal(unplaced(sound(plain).own())))
		Expect(sound(script).queue("ORDERS.IN")).To(And(HaveField("MaxDepth", int64(70)), HaveField("Persistent", true)))
	},
	Entry("in lower case", strings.ToLower(plain)),
	Entry("with synonyms", "DEF QL(ORDERS.IN) MAXDEPTH(70) DEFPSIST(YES)"),
	Entry("quoted, and padded with blanks", "DEFINE QLOCAL('ORDERS.IN   ') MAXDEPTH( 70 ) DEFPSIST(YES)"),
	Entry("with commas and tabs", "\tDEFINE,QLOCAL (ORDERS.IN),,MAXDEPTH\t(70) , DEFPSIST(YES)"),
	Entry("with no blanks", "DEFINE QLOCAL(ORDERS.IN)MAXDEPTH(70)DEFPSIST(YES)"),
	Entry("continued with +, even inside a word", "DEFINE QLOCAL('ORD+  \n     ERS.IN') MAXDE+\n  PTH(70) +\n DEFPSIST(YES)"),
	Entry("continued with -, which keeps the indentation", "DEFINE-\n QLOCAL(ORDERS.-\nIN) MAXDEPTH(70) DEFPSIST(YES)"),
	Entry("with comments and empty lines inside it", "DEFINE QLOCAL(ORDERS.IN) +\n* MAXDEPTH(1) +\n\n* last\n MAXDEPTH(70) DEFPSIST(YES)"),
	Entry("after comments that end in +", "* DEFINE QLOCAL(OLD) +\n  * indented +\n"+plain),
	Entry("ended by a semicolon", "DEFINE QLOCAL(ORDERS.IN) MAXDEPTH(70) DEFPSIST(YES) +\n;\n"),
	Entry("continued into the end of the file", "DEFINE QLOCAL(ORDERS.IN) MAXDEPTH(70) DEFPSIST(YES) +"),
	Entry("with punctuation in a description", `DEFINE QLOCAL(ORDERS.IN) DESCR('it''s (not; <a> "$test" 5%x%') MAXDEPTH(70) DEFPSIST(YES)`),
	Entry("before END", plain+"end\nDELETE QLOCAL(ORDERS.IN)\nrubbish"),
	Entry("from Windows", "\ufeffDEFINE QLOCAL(ORDERS.IN) +\r\n MAXDEPTH(70) DEFPSIST(YES)\r\n\x1a"),
	Entry("with only carriage returns", "* Orders\rDEFINE QLOCAL(ORDERS.IN) +\r MAXDEPTH(70) DEFPSIST(YES)\r"),
	Entry("in UTF-16", utf16(plain)),
	Entry("in z/OS records", records("* Orders", "DEFINE NOREPLACE -", " QLOCAL('ORDERS.IN') QSGDISP(QMGR) +", "", "STGCLASS(DEFAULT) MAXDEPTH=70 DEFPSIST(YES)")),
	Entry("in a z/OS job", "//DEFS EXEC PGM=CSQUTIL,PARM='CSQ1'\n//SYSIN DD *\n COMMAND DDNAME(IN)\n/*\n//IN DD *\n"+plain+"/*\n"),
	Entry("after job control that ends in a hyphen", "//IN DD *\n//*-----\n"+plain),
	Entry("among a job's other steps and functions", "//A EXEC PGM=IDCAMS\n DEFINE CLUSTER (NAME(A.B) -\n LINEAR)\n/*\n//B EXEC PGM=CSQUTIL\n EMPTY QUEUE(Q)\n"+plain),
	Entry("as the input of a job's procedure", "//A EXEC PGM=IEFBR14\n//B EXEC MQDEFS\n//IN DD *\n"+plain),
	Entry("with an ampersand in quoted text", plain+"SET AUTHREC OBJTYPE(QMGR) GROUP('R&D') AUTHADD(CONNECT)"),
	Entry("on a line of 80 columns that is no record", fmt.Sprintf("%80s\n", strings.TrimSpace(plain))),
)

var _ = It("keeps the case of a quoted name", func() {
	Expect(sound("DEFINE QLOCAL('orders')\nDEFINE QLOCAL(orders)").queueNames()).To(Equal([]string{"orders", "ORDERS"}))
})

var _ = DescribeTable("a bad command is dropped, with its line, and reading goes on",
	func(command, detail string) {
		o := read("DEFINE QLOCAL(BEFORE)\n\n" + command + "\nDEFINE QLOCAL(AFTER)")
		Expect(o.Notes()).To(ConsistOf(And(note(mqsc.BadCommand, 3, detail), HaveField("File", "net/QM.mqsc"))))
		Expect(o.queueNames()).To(Equal([]string{"BEFORE", "AFTER"}))
		Expect(o.queue("BEFORE").MaxDepth).To(BeEquivalentTo(5000))
	},
	Entry(nil, "DEFI QLOCAL(Q)", `no MQSC command; did you mean "DEFINE"?`),
	Entry(nil, "DEL QLOCAL(BEFORE)", "no MQSC command"),
	Entry(nil, "DEFINE QLOCL(Q)", `did you mean "QLOCAL"?`),
	Entry(nil, "DEFINE", "needs a type of object"),
	Entry(nil, "DEFINE QLOCAL", "needs a name"),
	Entry(nil, "DEFINE QMGR", "no command DEFINE QMGR"),
	Entry(nil, "ALTER QMGR(QM) DEADQ(D)", "takes no name"),
	Entry(nil, "START QLOCAL(Q)", "no command START QLOCAL"),
	Entry(nil, "DEFINE QLOCAL(Q) +\n MAXDEPHT(1)", `did you mean "MAXDEPTH"?`),
	Entry(nil, "DEFINE QLOCAL(Q) DEFPERSIST(YES)", `did you mean "DEFPSIST"?`),
	Entry(nil, "DEFINE QLOCAL(Q) REPLCE", `did you mean "REPLACE"?`),
	Entry("a long address", "DEFINE CHANNEL(C) CHLTYPE(SDR) CONNAME("+strings.Repeat("H", 265)+")", "limit of 264"),
	Entry("a long remote name", "DEFINE QREMOTE(Q) RNAME("+strings.Repeat("R", 49)+")", "limit of 48"),
	Entry(nil, "DEFINE QLOCAL(Q) RNAME(R)", "QLOCAL has no attribute RNAME"),
	Entry(nil, "ALTER QLOCAL(BEFORE) MAXDEPTH(1) DEFPRTY(10)", "from 0 to 9"),
	Entry(nil, "DEFINE QLOCAL(Q) DEFPSIST(MAYBE)", "is not NO or YES"),
	Entry(nil, "DEFINE QLOCAL(Q) MAXDEPTH(1) MAXDEPTH(1)", "second time"),
	Entry(nil, "DEFINE QLOCAL(Q) TRIGGER NOTRIGGER", "second time"),
	Entry(nil, "DEFINE QLOCAL(Q) TRIGGER(YES)", "takes no value"),
	Entry(nil, "DEFINE QLOCAL(Q) MAXDEPTH", "needs a value"),
	Entry(nil, "DEFINE QLOCAL(Q) DESCR(two words)", "single quotation marks"),
	Entry(nil, "DEFINE QLOCAL(Q) CLUSTER(A) CLUSNL(B)", "one must be blank"),
	Entry(nil, "DEFINE QLOCAL(Q-1)", "is no name"),
	Entry(nil, "DEFINE QLOCAL('Q)", "closing quotation mark"),
	Entry(nil, "DEFINE QLOCAL(Q", "closing parenthesis"),
	Entry(nil, "DEFINE QLOCAL(Q) * orders", "line of its own"),
	Entry(nil, "DEFINE QLOCAL(Q) + MAXDEPTH(1)", "last character"),
	Entry(nil, "DEFINE QLOCAL(Q) +\nDEFINE QLOCAL(R)", "a + too many"),
	Entry(nil, "   MAXDEPTH(1)", "lack its +"),
	Entry(nil, "# queues", "begins no comment"),
	Entry(nil, "DISPLAY QMGR; DEFINE QLOCAL(Q)", "follows a semicolon"),
	Entry(nil, "DEFINE CHANNEL(C)", "needs a CHLTYPE"),
	Entry(nil, "ALTER CHL CHLTYPE(C) DISCINT(0)", "needs a name"),
	Entry(nil, "DEFINE CHANNEL(C) CHLTYPE(SENDER)", "is not SDR"),
	Entry(nil, "DEFINE CHANNEL(C) CHLTYPE(RCVR) XMITQ(X)", "RCVR channel has no attribute XMITQ"),
	Entry(nil, "DEFINE CHANNEL(LONDON.TO.BIRMINGHAM1) CHLTYPE(RCVR)", "limit of 20"),
)

var _ = It("blames a bad ALTER QMGR on the queue manager", func() {
	Expect(read("ALTER QMGR CHAD(YES)").Dropped).To(ConsistOf(HaveField("Object", "QMGR")))
})

var _ = DescribeTable("an attribute that may be from another version drops nothing, and is doubted once",
	func(attribute, detail string) {
		o := read("DEFINE QLOCAL(P) " + attribute + " MAXDEPTH(7)\nDEFINE QLOCAL(Q) " + attribute)
		Expect(o.Notes()).To(ConsistOf(note(mqsc.UnknownAttribute, 1, detail)))
		Expect(o.queueNames()).To(Equal([]string{"P", "Q"}))
		Expect(o.queue("P").MaxDepth).To(BeEquivalentTo(7))
	},
	Entry("like no other", "NOVELTY(ON)", `"NOVELTY"`),
	Entry("like one with no bearing on delivery", "RETINTVX(5)", `did you mean "RETINTVL"?`),
	Entry("known only on another type of object", "CERTLABL('a')", `"CERTLABL"`),
)

var _ = DescribeTable("a template's variable",
	func(variable string, code mqsc.Code) {
		template := folder{"QM.mqsc": "* " + variable + "\nDEFINE QLOCAL(A." + variable + ")\nDEFINE QLOCAL('B." + variable + "')"}
		Expect(template.read(map[string]string{"Env": "TEST"}).queueNames()).To(Equal([]string{"A.TEST", "B.TEST"}))
		Expect(template.read(nil).Notes()).To(ConsistOf(And(
			note(code, 2, "this command and 1 more"), HaveField("Fix", ContainSubstring("--define Env=VALUE")))))
	},
	Entry(nil, "${Env}", mqsc.UnfilledVariable), Entry(nil, "$Env", mqsc.UnfilledVariable), Entry(nil, "$(Env)", mqsc.UnfilledVariable),
	Entry(nil, "{{ .Env }}", mqsc.UnfilledVariable), Entry(nil, "{{Env}}", mqsc.UnfilledVariable), Entry(nil, "<%= @Env %>", mqsc.UnfilledVariable),
	Entry(nil, "+Env+", mqsc.UnfilledVariable), Entry(nil, "++Env++", mqsc.UnfilledVariable), Entry(nil, "&Env.", mqsc.UnfilledVariable),
	Entry(nil, "<Env>", mqsc.UnfilledVariable), Entry(nil, "@Env@", mqsc.UnfilledVariable),
	Entry("that could be part of a name", "%Env%", mqsc.Placeholder), Entry("that could be part of a name", "__Env__", mqsc.Placeholder),
)

var _ = Describe("a template", func() {
	It("keeps a channel whose address is a placeholder", func() {
		o := read("DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(X) CONNAME('<FAR.IP>(1414)')")
		Expect(o.Notes()).To(ConsistOf(note(mqsc.Placeholder, 1, "<FAR.IP>")))
		Expect(o.own().Channels).To(HaveLen(1))
	})
	It("leaves a service's own tokens alone", func() {
		sound("DEFINE SERVICE(S) STARTCMD('+MQ_INSTALL_PATH+/run') STARTARG(+QMNAME+) STOPARG('$HOME')")
	})
	It("takes a shell's default", func() {
		Expect(sound("DEFINE QLOCAL(Q) MAXDEPTH(${DEPTH:-12})").queue("Q").MaxDepth).To(BeEquivalentTo(12))
	})
	DescribeTable("says that it cannot run", func(text string) {
		Expect(read(text).Unfilled()).To(ConsistOf(HaveField("Fix", ContainSubstring("its own tool"))))
	},
		Entry("a directive", "{% for q in queues %}"), Entry("a shell's expansion", "DEFINE QLOCAL(Q) MAXDEPTH(${DEPTH:?})"),
		Entry("a shell's command", "DEFINE QLOCAL(Q) MAXDEPTH($(cat depth))"), Entry("a shell's argument", "DEFINE QLOCAL($1)"),
		Entry("a command in backquotes", "DEFINE QLOCAL(Q) MAXDEPTH(`cat depth`)"), Entry("the same, as a name", "DEFINE QLOCAL('`hostname`')"),
		Entry("a place in a format", "DEFINE QLOCAL(Q.{0})"),
	)
	It("knows Python's named places", func() {
		Expect(read("DEFINE QLOCAL(Q.%(site)s)").Unfilled().Err()).To(MatchError(ContainSubstring("--define site=VALUE")))
	})
	It("doubts a variable in a topic, but not a wildcard", func() {
		Expect(read("DEFINE TOPIC(T) TOPICSTR('prices/${SITE}')").Doubts).To(ConsistOf(HaveField("Object", "SITE")))
		Expect(read("DEFINE TOPIC(T) TOPICSTR('prices/<%= site %>')").Doubts).To(ConsistOf(HaveField("Object", "site")))
		Expect(read("DEFINE TOPIC(T) TOPICSTR('$SYS/<a>')").Doubts).To(BeEmpty())
	})
	DescribeTable("is not whole if a variable in free text keeps its command from being read",
		func(command string) { Expect(read(command).Unfilled()).To(HaveLen(1)) },
		Entry(nil, "DEFINE QLOCAL(Q) MAXDEPTH(1) DESCR({{ owner }})"),
		Entry(nil, "DEFINE TOPIC(T) TOPICSTR(<%= site %>)"),
	)
	It("is whole though runmqsc would refuse a command, but not while a variable has no value", func() {
		Expect(read("DEFINE QLOCAL(Q) MAXDEPTH(deep)").Unfilled().Err()).To(Succeed())
		Expect(read("DEFINE QLOCAL(Q) MAXDEPTH($_deep)").Unfilled().Err()).To(MatchError(MatchRegexp(`:1: .* --define _deep=VALUE`)))
	})
})
