package search_test

import (
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hearthgate/pkg/search"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func find(names []string, query string) (found []string, partial bool) {
	index := search.NewIndex(len(names), func(doc int) search.Document {
		return search.Document{Fields: []search.Field{{Text: names[doc], Weight: 10, Title: true}}}
	})
	result := index.Search(query, func(int) bool { return true })
	for _, doc := range result.Docs {
		found = append(found, names[doc])
	}
	return found, result.Partial
}

var names = []string{
	"Grüne Ecke", "Tuer Kontakt", "Straße", "Wohnzimmer Deckenlicht", "Salle à manger", "Łazienka", "Søren's Lamp", "IŞIK", "İç Lamba",
	"Кухня свет", "Ёлка", "Φωτισμός κήπου", "Đèn phòng ngủ", "מְנוֹרָה", "مِصْبَاح", "रसोई की बत्ती",
	"书房 智能插座", "卧室灯", "客厅空调", "リビングのエアコン", "ﾃﾚﾋﾞ", "거실조명", "ไฟห้องนอน", "พัดลม",
	"Night Light", "Light", "Kitchen Light", "Kitchen Temperature", "Sensor 04", "Sensor 14", "PM2.5", "🎄 Tree",
}

func TestQueriesFindTheirName(t *testing.T) {
	for want, queries := range map[string][]string{
		"Grüne Ecke":             {"grune", "GRÜNE", "gruene", "Gru\u0308ne", "ecke grüne"},
		"Tuer Kontakt":           {"tür", "Türkontakt"},
		"Straße":                 {"STRASSE"},
		"Wohnzimmer Deckenlicht": {"licht wohnzimmer", "wohnzimer", "decke"},
		"Salle à manger":         {"salle a manger"},
		"Łazienka":               {"lazienka"},
		"Søren's Lamp":           {"sorens", "soeren", "Søren’s"},
		"IŞIK":                   {"ışık", "isik"},
		"İç Lamba":               {"iç", "ic lamba"},
		"Кухня свет":             {"КУХНЯ", "кухне"},
		"Ёлка":                   {"елка"},
		"Φωτισμός κήπου":         {"ΦΩΤΙΣΜΟΣ"},
		"Đèn phòng ngủ":          {"den phong ngu"},
		"מְנוֹרָה":               {"מנורה"},
		"مِصْبَاح":               {"مصباح"},
		"रसोई की बत्ती":          {"बत्ती"},
		"书房 智能插座":                {"书房插座", "插座", "书房", "书房的插座"},
		"卧室灯":                    {"灯", "卧室 灯"},
		"リビングのエアコン":              {"エアコン", "えあこん", "ｴｱｺﾝ", "リビングエアコン"},
		"ﾃﾚﾋﾞ":                   {"テレビ"},
		"거실조명":                   {"조명", "거실 조명"},
		"ไฟห้องนอน":              {"ห้องนอน"},
		"Light":                  {"light", "ＬＩＧＨＴ"},
		"Kitchen Light":          {"kitchen lights", "kitchn light", "ktichen ligth", "kitchenlight", "light_kitchen"},
		"Kitchen Temperature":    {"kitchen temp", "temprature", "tempratur"},
		"Sensor 04":              {"sensor 4", "sensor04"},
		"PM2.5":                  {"pm 2.5", "pm25"},
		"🎄 Tree":                 {"🎄"},
	} {
		for _, query := range queries {
			found, _ := find(names, query)
			if assert.NotEmpty(t, found, query) {
				assert.Equal(t, want, found[0], query)
			}
		}
	}
}

func TestAWordThatExistsIsNoTypo(t *testing.T) {
	found, _ := find(names, "night")
	assert.Equal(t, []string{"Night Light"}, found)
	found, _ = find(names, "sensor 14")
	assert.Equal(t, []string{"Sensor 14"}, found)
}

func TestPartialMatchesSaySo(t *testing.T) {
	found, partial := find(names, "kitchen xylophone")
	assert.Equal(t, []string{"Kitchen Light", "Kitchen Temperature"}, found)
	assert.True(t, partial)
	for _, query := range []string{"xylophone", "", "?!", "\u0301", "kitchen xylophone zeppelin"} {
		found, _ = find(names, query)
		assert.Empty(t, found, query)
	}
}

func TestAnyNameFindsItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.String().Draw(t, "before") + rapid.SampledFrom(names).Draw(t, "word") + rapid.String().Draw(t, "after")
		found, partial := find(append([]string{name}, names...), name)
		require.Contains(t, found, name)
		require.False(t, partial)
	})
}

func TestOneSlipInAWordIsSurvived(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringMatching(`[a-z]{5,12}`).Draw(t, "word")
		at := rapid.IntRange(0, len(word)-2).Draw(t, "at")
		letter := rapid.StringMatching(`[a-z]`).Draw(t, "letter")
		slip := rapid.SampledFrom([]string{
			word[:at] + word[at+1:], word[:at] + letter + word[at:], word[:at] + letter + word[at+1:],
			word[:at] + word[at+1:at+2] + word[at:at+1] + word[at+2:],
		}).Draw(t, "slip")
		found, _ := find([]string{word}, slip)
		require.Equal(t, []string{word}, found)
	})
}

func TestKeyIgnoresCaseWidthAndSpacingButNotAccents(t *testing.T) {
	assert.Equal(t, search.Key("Grüne Ecke"), search.Key("  GRU\u0308NE\u00a0 Ｅcke "))
	assert.NotEqual(t, search.Key("Bär"), search.Key("Bar"))
}

func TestNearest(t *testing.T) {
	ids := []string{"light.unten_flur", "light.oben_flur", "light.oben_bad", "switch.pump"}
	assert.Equal(t, "light.oben_flur", search.Nearest("light.ober_flur", ids, 3)[0])
	assert.Equal(t, []string{"light.oben_flur", "light.oben_bad"}, search.Nearest("oben", ids, 3))
	assert.Empty(t, search.Nearest("vacuum.robot", ids, 3))
}

func TestMentions(t *testing.T) {
	assert.True(t, search.Mentions("sensor.living_room_window", "Living Room"))
	assert.True(t, search.Mentions("小书房插座", "书房"))
	assert.False(t, search.Mentions("Marshall Speaker", "Hall"))
}
