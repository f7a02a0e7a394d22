package search

import "sync"

// everydayWords come up in talk about anything. One of them may be a skill's whole name, and still say little.
const everydayWords = `
	access account action address admin advice agent alert answer app apply approve archive area argument art article
	attach audit author background balance bar base batch block board body book border bottom box branch break brief
	bring browse budget bug build button buy cache calendar cancel card catch center channel chart chat choose clean
	cleanup clear click client clone close coach collect color column compact compare complete config connect contact
	content context control convert copy cost count cover create customer cut daily data date deal debug decide default
	define demo deploy describe design desk dev develop diff direct directory discuss display doc doctor document
	download draft draw drive drop edit editor email empty enter entry error estimate event example execute expand
	expert explain explore export extract fact fail fast feature feedback fetch field figure fill filter final finish
	fix flag flow focus font form format forward frame free fresh front full game generate goal grab graph group grow
	guard guide handle head header health hold home hook hour icon idea image implement improve index info init input
	insert inspect install interview issue item job join key kill label language large launch layout lead learn letter
	level library limit link list load local lock loop mail main manage map mark market match meet meeting memory menu
	merge message mode model money monitor month morning music network news night note notice offer office open order
	output owner package page paper paragraph parameter pass paste path pause pay people person phone photo pick
	picture place plan play point polish port post power practice prepare present preview price problem process
	product profile program progress project prompt publish pull query question raise rate read reason record
	reference refresh release reload remember remind repeat replace reply report request research reset resolve
	response rest restart restore result resume retry return review rewrite role room round route row rule sale
	sample save scan schedule schema scope score screen script search section select sell sentence server service
	session setting setup shape share sheet shell shift ship short side sign simplify site size sleep slide slow
	social solve sort source space speed spell split stack stage state status step store story structure study style
	submit suggest summarize summary support swap switch sync system tab table tag talk target task teach team
	template term test text theme ticket tidy title tomorrow tool top topic touch track train translate tree trip
	upgrade upload user verify version video view visit voice walk watch weather web week window word wrap write year
	yesterday`

// Nor do these tell one day of programming from another.
const programmingWords = `
	array bash boolean bump const constant curl dir docstring enum env git helper html id indent inline javascript js
	json latest lib module node npm null object pip py python regex repo src syntax terminal timeout tmp ts txt
	typescript typo unused url util yaml`

// everyday holds their stems and their forms, and those of filler.
var everyday = sync.OnceValue(func() map[term]bool { return termSet(everydayWords + programmingWords + fillerWords) })
