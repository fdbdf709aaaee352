package redact

// vocabulary has the words that tell what a number is, in lower case. A star stands for any ending.
func vocabulary() map[cue]string {
	return map[cue]string{
		phoneCue: `phone phones phoned telephon* tel ph phn mob cellphone landline hotline helpline fax telefax whatsapp whats viber sms msisdn voicemail phonenumber
			telefon* telefoon* téléphon* teléfon* tél tlf tfno telf tlfn fone celular cellulare cellulair* móvil movil telemóvel gsm handy handynummer mobilnummer mobiltelefon
			rufnummer rückrufnummer festnetz* faxnummer mobiel* puhelin* puh sími telepon thoại sđt komórk* τηλέφων* τηλ κινητ* телефон* тел моб мобильн* мобільн*
			هاتف* الهاتف جوال* الجوال موبايل* تلفن* تليفون* همراه טלפון* הטלפון נייד फोन फ़ोन मोबाइल ফোন মোবাইল
			电话 電話 手机 手機 传真 傳真 致电 拨打 撥打 热线 携帯 連絡先 전화 휴대폰 핸드폰 연락처 팩스 โทร เบอร์ มือถือ`,
		callCue: `call calls called calling callback ring dial dialed dialled reach reached reachable contact contacts contacted text texted texting messages answering
			mobile mobil cell office desk home portable
			anruf* ruf rufen rückruf erreich* kontakt* appel appele* appell* rappel* joindre joignable contacte* llam* llám* contacto contáct* contactar* comuníc* ligue ligar liga contato contat*
			chiam* recapito bel bellen bereik* ringa ringe soita* zadzwo* dzwo* zavol* hív* sunați arayın ara ulaş* hubungi gọi καλέ* звон* позвон* перезвон* дзвон* зателефон* связ*
			اتصل* الاتصال تماس התקשר* कॉल संपर्क 联系 聯繫 聯絡 打给 打給 連絡 연락 ติดต่อ`,
		cardCue: `card cards cc ccn pan visa mastercard maestro amex discover diners jcb unionpay rupay debit credit creditcard cardnumber
			karte karten* kreditkarte* carte cb tarjeta* cartão cartao carta kaart* betaalkaart kort kortet kortnummer kortti* karta karty kartą kart kartı* kartu kártya* thẻ κάρτ* карт*
			بطاق* البطاقة کارت כרטיס* कार्ड 卡 カード 카드 บัตร`,
		ssnCue: `ssn ssns social ss itin sozialversicherung*`,
		otherCue: `order orders invoice invoices tracking track parcel shipment waybill awb consignment ticket reference ref confirmation booking reservation receipt transaction txn
			id ids uid uuid pid sku upc ean gtin isbn issn doi imei serial sn po rma timestamp fedex ups usps dhl dpd
			bestell* auftrag* rechnung* sendung* kundennummer artikel* commande facture suivi colis référence pedido factura fatura seguimiento rastreio rastreamento referencia encomenda orden
			ordine fattura spedizione ordernummer factuur* faktur* zamówieni* objednávk* tilaus* sipariş* pesanan заказ* замовлен* счёт счет трек* накладн* طلب* الطلب سفارش הזמנה ऑर्डर
			订单 訂單 单号 單號 编号 編號 发票 快递 注文 追跡 伝票 請求書 주문 송장 คำสั่งซื้อ พัสดุ ออเดอร์`,
		figureCue: `part item product model batch lot policy claim account acct routing version build revision commit merge time ts epoch date
			offset size length count total amount balance price seed port ports code error errno zip hash checksum trace job`,
		unit: `bytes byte kb mb gb kib mib gib bits ms ns µs seconds secs hz rows records items times tokens users km kg
			usd eur gbp jpy cny inr rub chf sek nok dkk pln czk huf brl cad aud krw idr vnd dollars euro euros yen kr zł kč руб рублей 元 円 원 บาท`,
		numberWord: `number numbers num no nr nº n nummer numéro numero número numer numara* číslo nomor số номер* رقم* شماره מספר नंबर 号码 號碼 番号 번호 หมายเลข`,
		possessive: `my your his her our their new direct meine mein ihre unsere mon votre notre mi su tu meu seu mio mijn mitt mit mój мой мій`,
		filler: `is was are at on me us him them to or and the a s back via please security
			ist lautet unter mich uns sie an der die oder und est le au moi nous de du ou et es el al o y é para do da è il allo op är er på pod na по на मेरा है`,
	}
}
